tests:
  - file: agents.test.ts
    passed_at: 2027-01-02T15:48:56Z
    blob: "a3bf429cccb65f93f80e6d8955a0d0929a9da887"
    cases: 13
  - file: crashes.test.ts
    passed_at: 2027-01-02T15:48:56Z
    blob: "df7cec17eb2f38aa8ad313e46042358d7c4066f2"
    cases: 2
  - file: expectations.test.ts
    passed_at: 2027-01-02T15:48:56Z
    blob: "3abc7a403cd343329bcd9cc02716a85f5bfe4d77"
    cases: 52
  - file: large-runs.test.ts
    passed_at: 2027-01-02T15:48:56Z
    blob: "15d4b6d374037322e2c243e28124f255cb7db371"
    cases: 3
  - file: manual.test.ts
    passed_at: 2027-01-02T15:48:56Z
    blob: "422f3d3a5e20f74dded8bb4232d4d66aa6d3d5cd"
    cases: 3
  - file: mcp.test.ts
    passed_at: 2027-01-02T15:48:56Z
    blob: "5e30b9ded01642be71ccac247de140ec1a81f385"
    cases: 3
  - file: regex.test.ts
    passed_at: 2027-01-02T15:48:56Z
    blob: "0ea0261d0cee8ba03de3353e3aac4123e33b684e"
    cases: 6
  - file: reports.test.ts
    passed_at: 2027-01-02T15:48:56Z
    blob: "82fb72a167fde9ce29d085c06c63987753f7f25e"
    cases: 21
  - file: run-all.test.ts
    passed_at: 2027-01-02T15:48:56Z
    blob: "7135067b6e0be58d7a37494f773a4575ce067973"
    cases: 25
  - file: stepping.test.ts
    passed_at: 2027-01-02T15:48:56Z
    blob: "2535e1be6e6c13f311f0691afa91eb6509cea377"
    cases: 26
  - file: suite.test.ts
    passed_at: 2027-01-02T15:48:56Z
    blob: "8ec5b79a59f2e990e4815ffc189cfe7295a444de"
    cases: 33
