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
    passed_at: 2027-01-02T18:26:59Z
    blob: "9bf1876f805c61b4d90c0865fb051a37dbca6e89"
    cases: 6
  - file: manual.test.ts
    passed_at: 2027-01-02T18:26:59Z
    blob: "1e5be67f71b634bbf51d147c2a837ba35b8c91a7"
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
    passed_at: 2027-01-02T18:26:59Z
    blob: "540ed2a6d85688e6894682e90540c60819b9f343"
    cases: 23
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
