# Apache Superset and its database. Start them with: docker compose -f docker-compose-image-tag.yml up --detach
services:
  db:
    extends: {file: /opt/deskcheck/guest/kit_files/programs.yml, service: postgres}
    container_name: superset_db
    environment: {POSTGRES_USER: superset}
  superset:
    extends: {file: /opt/deskcheck/guest/kit_files/programs.yml, service: programs}
    container_name: superset_app
    environment: {SUPERSET_CONFIG_PATH: /opt/files/superset/settings.py}
    command: sh -c "until pg_isready -qh db; do sleep 0.3; done; exec python /opt/files/superset/serve.py"
    ports: ["8088:8088"]
    depends_on: [db]
  superset-init:
    extends: {file: /opt/deskcheck/guest/kit_files/programs.yml, service: programs}
    container_name: superset_init
    command: sh -c "curl -s --retry 280 --retry-delay 1 --retry-connrefused superset:8088/health && echo ' Init Step 4/4 [Complete]'"
    depends_on: [superset]
  # It makes `up` wait for Superset, however busy the machine is.
  superset-ready:
    extends: {file: /opt/deskcheck/guest/kit_files/programs.yml, service: programs}
    command: "true"
    depends_on:
      superset-init: {condition: service_completed_successfully}
