# The containers of `astro dev start`. The command fills in the variables.
x-airflow: &airflow
  extends: {file: /opt/deskcheck/guest/kit_files/programs.yml, service: programs}
  working_dir: /usr/local/airflow
  env_file: [{path: "${PROJECT}/.env", required: false}]
  environment:
    AIRFLOW_HOME: /usr/local/airflow
    AIRFLOW__CORE__EXECUTOR: LocalExecutor
    AIRFLOW__CORE__FERNET_KEY: ""
    AIRFLOW__CORE__LOAD_EXAMPLES: "False"
    AIRFLOW__CORE__PARALLELISM: "4"
    AIRFLOW__DATABASE__LOAD_DEFAULT_CONNECTIONS: "False"
    AIRFLOW__DATABASE__SQL_ALCHEMY_CONN: postgresql://postgres:postgres@postgres:5432/postgres
    AIRFLOW__WEBSERVER__SECRET_KEY: only this desktop can reach it
    AIRFLOW__WEBSERVER__WEB_SERVER_MASTER_TIMEOUT: "300"
    AIRFLOW__WEBSERVER__WORKERS: "2"
    AIRFLOW__SCHEDULER__DAG_DIR_LIST_INTERVAL: "30"
  volumes:
    - ${PROJECT}/dags:/usr/local/airflow/dags
    - ${PROJECT}/include:/usr/local/airflow/include
    - ${PROJECT}/plugins:/usr/local/airflow/plugins
    - ${PROJECT}/tests:/usr/local/airflow/tests
    - logs:/usr/local/airflow/logs
services:
  postgres:
    extends: {file: /opt/deskcheck/guest/kit_files/programs.yml, service: postgres}
    environment: {POSTGRES_USER: postgres}
    ports: ["${POSTGRES_PORT}:5432"]
  scheduler:
    <<: *airflow
    command: airflow scheduler
  webserver:
    <<: *airflow
    command: sh -c "rm -f *.pid; exec airflow webserver"
    ports: ["${WEBSERVER_PORT}:8080"]
volumes:
  logs: {}
