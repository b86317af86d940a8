tests:
  - file: cache.test.ts
    passed_at: 2027-01-04T10:12:10Z
    blob: "ae48bab7b70a662e042043b016061c2767b57ea5"
    cases: 21
  - file: configuration.test.ts
    passed_at: 2027-01-04T10:12:10Z
    blob: "945ebf16bb944449f792524e694cbd4227f907f9"
    cases: 27
  - file: functions.test.ts
    passed_at: 2027-01-04T10:12:10Z
    blob: "9f55ede246fcafbbde30b2212e0e41af79f25980"
    cases: 39
  - file: jest.test.ts
    passed_at: 2027-01-04T10:12:10Z
    blob: "684764e320de9fe76c4180ae6f8130006d298922"
    cases: 4
  - file: outline.test.ts
    passed_at: 2027-01-04T10:12:10Z
    blob: "984b654ca0c0270fc662f9617b08be8764a958f1"
    cases: 30
  - file: python.test.ts
    passed_at: 2027-01-02T18:26:59Z
    blob: "e441776ee5062cb1ff3645b109982a70f8cbba8f"
    cases: 51
  - file: regressions.test.ts
    passed_at: 2027-01-04T10:12:10Z
    blob: "15459c3943ca3e8aa2e9b8321b47c976409b9b26"
    cases: 158
