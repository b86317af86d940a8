tests:
  - file: hosts.test.ts
    passed_at: 2027-01-02T18:26:59Z
    blob: "c230f7ef5de197840c853ffece35dbcb32595337"
    cases: 3
  - file: server.test.ts
    passed_at: 2027-01-02T15:48:56Z
    blob: "7393e53cc758b51286348ca8f841d9caded57586"
    cases: 24
