tests:
  - file: config.test.ts
    passed_at: 2027-01-02T15:48:56Z
    blob: "acd9ccc961690c380556120f056960f686e8e9c1"
    cases: 7
  - file: lease.test.ts
    passed_at: 2027-01-02T18:26:59Z
    blob: "7d599ebdd77ab216c1ba0daedc3fcb6c0c422c97"
    cases: 2
  - file: lock.test.ts
    passed_at: 2027-01-02T15:48:56Z
    blob: "a97485fbdd45a3f5e595239b90c23ae8f760902b"
    cases: 1
  - file: process.test.ts
    passed_at: 2027-01-02T18:26:59Z
    blob: "b38efb7aeb2629247d8dde58b22a31f5e7e0a77a"
    cases: 4
