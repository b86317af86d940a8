tests:
  - file: bad-input.test.ts
    passed_at: 2027-01-02T15:48:56Z
    blob: "7c214ff8ffec23faa9a77a3efaead208163c5058"
    cases: 24
  - file: properties.test.ts
    passed_at: 2027-01-02T15:48:56Z
    blob: "9b95cebe99d36f7bf0121e1e67d0da62678fe02d"
    cases: 7
  - file: workflow.test.ts
    passed_at: 2027-01-02T15:48:56Z
    blob: "a7aaf02044a9226e0adf6f552dc4165c74a9af78"
    cases: 16
