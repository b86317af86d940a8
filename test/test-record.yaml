tests: []
descendants:
  - path: features/
    record_blob: "be025d5e081ae729185ae2c12b32a55c5858d7a9"
  - path: guard/
    record_blob: "c87bd0cc4d20f62abc4e746fa694a6ae9b543197"
  - path: inputs/
    record_blob: "2bb57445405b56ecab79fa651c537aed7715999d"
  - path: mcp/
    record_blob: "1cdea8e11fdd2019440cb39e40648a71e689dc5c"
  - path: product/
    record_blob: "9b0ba965e5b5bd9f95eaad485feb3d0bc3900f40"
  - path: project/
    record_blob: "b1e53d3a4dee1b0c07f1e67fe405dfb91497d4b8"
  - path: report/
    record_blob: "dfcd960585bd7fe082885958c65d605b12ea82ae"
  - path: runners/
    record_blob: "3840a5cc2291471673c054a6893726009600c82a"
  - path: scenarios/
    record_blob: "220ee546d00140291e7839064f24ff2f7e266c7f"
  - path: teams/
    record_blob: "4743b7ed94716cb7d8522583a32dd9221a0e75e9"
  - path: tree/
    record_blob: "c0a95181796ec352a950ecc982c014e3ae1b6b5d"
