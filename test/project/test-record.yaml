tests:
  - file: config.test.ts
    passed_at: 2027-01-02T15:48:56Z
    blob: "acd9ccc961690c380556120f056960f686e8e9c1"
    cases: 7
  - file: lock.test.ts
    passed_at: 2027-01-02T15:48:56Z
    blob: "a97485fbdd45a3f5e595239b90c23ae8f760902b"
    cases: 1
  - file: process.test.ts
    passed_at: 2027-01-02T15:48:56Z
    blob: "782b35a9d1ce32aa78f5db807967a3d42ae0d90f"
    cases: 2
