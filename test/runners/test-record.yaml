tests:
  - file: odd-files.test.ts
    passed_at: 2027-01-02T15:48:56Z
    blob: "6ab030b30562f5368808072ff69ba603a11568f2"
    cases: 89
  - file: projects.test.ts
    passed_at: 2027-01-02T15:48:56Z
    blob: "0949c8195ee8bc26b8816133017e5c320c61e17e"
    cases: 26
  - file: test-script.test.ts
    passed_at: 2027-01-02T18:26:59Z
    blob: "36ccc97cbef75a5ef58dff033d93bacf6b0e46b7"
    cases: 22
