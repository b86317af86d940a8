tests:
  - file: crashes.test.ts
    passed_at: 2027-01-02T18:26:59Z
    blob: "dbec475a21800eaad932320d083bdc865b145d8f"
    cases: 7
  - file: manual.test.ts
    passed_at: 2027-01-02T18:26:59Z
    blob: "44e42b73f799ff444ff0351aa80915f0097661c0"
    cases: 17
  - file: misreadings.test.ts
    passed_at: 2027-01-04T10:12:10Z
    blob: "9584726094d626f73570b933420d7772c3fea53e"
    cases: 9
