tests:
  - file: cache.test.ts
    passed_at: 2027-01-02T18:26:59Z
    blob: "6386d6ae7d01e6f63c95a41141bb9a90021fae72"
    cases: 18
  - file: configuration.test.ts
    passed_at: 2027-01-02T18:26:59Z
    blob: "78ba4813eee543d2369a94c842f3b5af8f53f80a"
    cases: 16
  - file: functions.test.ts
    passed_at: 2027-01-02T18:26:59Z
    blob: "1f9ca261706e5fc9d3d79f6bd0ff771a986c96e9"
    cases: 37
  - file: jest.test.ts
    passed_at: 2027-01-02T18:26:59Z
    blob: "6efe499fe00368c2784c9d098df792fe6b2f6743"
    cases: 3
  - file: outline.test.ts
    passed_at: 2027-01-02T18:26:59Z
    blob: "82b88257b0e8b34dff1d0001e9043dcbcca6b049"
    cases: 26
  - file: python.test.ts
    passed_at: 2027-01-02T18:26:59Z
    blob: "e441776ee5062cb1ff3645b109982a70f8cbba8f"
    cases: 51
  - file: regressions.test.ts
    passed_at: 2027-01-02T18:26:59Z
    blob: "fff5f99675d455c11750e78a37000788c79bb831"
    cases: 133
