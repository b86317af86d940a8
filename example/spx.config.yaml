features:
  app:
    start: node web/server.js
    url: http://127.0.0.1:{port}
