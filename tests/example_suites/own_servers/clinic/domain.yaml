server:
  command: ["{python}", server.py]
  env: {DATABASE_URL: "{database}"}
database: postgresql
