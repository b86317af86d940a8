tests: []
descendants:
  - path: features/
    record_blob: "2f013c3f73598fd2447005d9ecd8116ce1111b1f"
  - path: guard/
    record_blob: "c87bd0cc4d20f62abc4e746fa694a6ae9b543197"
  - path: inputs/
    record_blob: "6d686baddd613470d133ca3817c4adad0dd40632"
  - path: mcp/
    record_blob: "1cdea8e11fdd2019440cb39e40648a71e689dc5c"
  - path: product/
    record_blob: "d274e68ebfa91b5276239c58cd823f9e67ac17bc"
  - path: project/
    record_blob: "b1e53d3a4dee1b0c07f1e67fe405dfb91497d4b8"
  - path: report/
    record_blob: "dfcd960585bd7fe082885958c65d605b12ea82ae"
  - path: runners/
    record_blob: "d5d82d085b2f0b749a0412120b19457b5c0f8ce9"
  - path: scenarios/
    record_blob: "220ee546d00140291e7839064f24ff2f7e266c7f"
  - path: teams/
    record_blob: "4743b7ed94716cb7d8522583a32dd9221a0e75e9"
  - path: tree/
    record_blob: "c0a95181796ec352a950ecc982c014e3ae1b6b5d"
