tests:
  - file: builds.test.ts
    passed_at: 2027-01-04T10:53:55Z
    blob: "e09cd8570a74040b70facfeab7486d2affe5dea9"
    cases: 21
  - file: odd-files.test.ts
    passed_at: 2027-01-02T15:48:56Z
    blob: "6ab030b30562f5368808072ff69ba603a11568f2"
    cases: 89
  - file: projects.test.ts
    passed_at: 2027-01-02T15:48:56Z
    blob: "0949c8195ee8bc26b8816133017e5c320c61e17e"
    cases: 26
  - file: test-script.test.ts
    passed_at: 2027-01-04T10:12:10Z
    blob: "4e3ec014e163905db5ada038aaf890f1edde2bc7"
    cases: 24
