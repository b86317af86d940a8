tests:
  - file: attacks.test.ts
    passed_at: 2027-01-02T15:48:56Z
    blob: "7ca48a379a8e7457fc2d6a8a3804706e56157a38"
    cases: 138
  - file: clients.test.ts
    passed_at: 2027-01-02T15:48:56Z
    blob: "9b9c2f294fe710d5c04b3be6b30bb5d6a2efd12f"
    cases: 12
  - file: edits.test.ts
    passed_at: 2027-01-02T15:48:56Z
    blob: "d15ed556647153e0f0d70b5f40332220c57dee35"
    cases: 25
  - file: hook.test.ts
    passed_at: 2027-01-02T15:48:56Z
    blob: "e9453e0d4687a9b83d01de7159d1b8a07b0b3537"
    cases: 15
  - file: legitimate.test.ts
    passed_at: 2027-01-02T15:48:56Z
    blob: "92c1d7d2cc308927ba104a27f64138ca35a70eeb"
    cases: 41
  - file: ordinary.test.ts
    passed_at: 2027-01-02T15:48:56Z
    blob: "7d214f7d9a5883504225ce10e1bcfbd6cce180cf"
    cases: 2
  - file: run-tests.test.ts
    passed_at: 2027-01-02T15:48:56Z
    blob: "788cb9f9005c6d5c419de212b0208e07e8001a7d"
    cases: 18
  - file: setup.test.ts
    passed_at: 2027-01-02T15:48:56Z
    blob: "c08b18a7e7e66352bbf24d164d00ad115f68fa4e"
    cases: 15
  - file: turns.test.ts
    passed_at: 2027-01-02T15:48:56Z
    blob: "44757dd3df9c914d2acf0032d60b74d29424661a"
    cases: 18
