server:
  command: ["{python}", server.py]
  env: {LOCKERS_DB: "{database}"}
