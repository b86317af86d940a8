tests:
  - file: hosts.test.ts
    passed_at: 2027-01-02T15:48:56Z
    blob: "41a66f4032cf05a303294a4134405dec6bda3074"
    cases: 1
  - file: server.test.ts
    passed_at: 2027-01-02T15:48:56Z
    blob: "7393e53cc758b51286348ca8f841d9caded57586"
    cases: 24
