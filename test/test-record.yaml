tests: []
descendants:
  - path: features/
    record_blob: "f6c345246422d5dae6f570cb6d06b32595c06738"
  - path: guard/
    record_blob: "c87bd0cc4d20f62abc4e746fa694a6ae9b543197"
  - path: inputs/
    record_blob: "103c426808f742157df0171021ccc589037fd621"
  - path: mcp/
    record_blob: "aadd205de464cdbced26d333264eead20d95024f"
  - path: product/
    record_blob: "596d2dcfa8ee87c4cf444cd69548ea15a5d4fb83"
  - path: project/
    record_blob: "aae9219807ba843b1dbad50482e7c5180f2d2e2b"
  - path: report/
    record_blob: "13520622350fba5570e61088b8934641843518b1"
  - path: runners/
    record_blob: "b0f34d57dbed8ec05a8dc22c4cc9a67a5ab52499"
  - path: scenarios/
    record_blob: "9b0a73eed2089e5847d34622adbb6032ee6f0ae9"
  - path: teams/
    record_blob: "cf12f4e4d085d00bb202d89923998e502e041792"
  - path: tree/
    record_blob: "c0a95181796ec352a950ecc982c014e3ae1b6b5d"
