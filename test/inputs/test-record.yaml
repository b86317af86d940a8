tests:
  - file: cache.test.ts
    passed_at: 2027-01-02T15:48:56Z
    blob: "08db8bb84474f17a9e96806ddcee8d727dd9d875"
    cases: 16
  - file: configuration.test.ts
    passed_at: 2027-01-02T15:48:56Z
    blob: "2fe96ba87a9ffaecf2df1f31fa8453bf71a40f18"
    cases: 12
  - file: functions.test.ts
    passed_at: 2027-01-02T15:48:56Z
    blob: "e66f855dd65c4ea2fe763a8f287424c892dddb29"
    cases: 27
  - file: outline.test.ts
    passed_at: 2027-01-02T15:48:56Z
    blob: "0a6be3240746d7635b13a200add0a4fa8cdfc3c6"
    cases: 25
  - file: regressions.test.ts
    passed_at: 2027-01-02T15:48:56Z
    blob: "a18e252ff7dcb689007b0ea4fba99420a7352fe1"
    cases: 97
