tests:
  - file: crashes.test.ts
    passed_at: 2027-01-02T15:48:56Z
    blob: "ca839d41b491dcb1275785cba3b17c13b42b02a3"
    cases: 4
  - file: manual.test.ts
    passed_at: 2027-01-02T15:48:56Z
    blob: "88af84e0ec434909a9a73c74b72913601deda8fe"
    cases: 11
