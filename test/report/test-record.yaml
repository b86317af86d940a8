tests:
  - file: formats.test.ts
    passed_at: 2027-01-02T18:26:59Z
    blob: "ca3d4ac48cbca277cc7360218f96bc45c94241fd"
    cases: 17
  - file: merge.test.ts
    passed_at: 2027-01-02T15:48:56Z
    blob: "144b97b27975b1269cd3b62cb38f63dcd29a0373"
    cases: 19
  - file: page.test.ts
    passed_at: 2027-01-02T15:48:56Z
    blob: "de8c3b0dadb0f75c1168aa50c4b8dd110f8a1cb3"
    cases: 7
