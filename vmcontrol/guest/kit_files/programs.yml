# What the services of the kits airflow and superset extend. They run the desktop's own programs in an empty image.
services:
  programs:
    image: deskcheck/hollow
    pull_policy: never
    user: "1000:1000"
    init: true
    environment:
      HOME: /home/user
      LANG: C.UTF-8
      PATH: /home/user/anaconda3/envs/airflow/bin:/home/user/anaconda3/envs/superset/bin:/opt/kits/postgres/bin:/usr/bin
      PGHOST: localhost
    volumes:
      - /usr/bin:/usr/bin:ro
      - /usr/lib:/usr/lib:ro
      - /usr/share:/usr/share:ro
      - /lib64:/lib64:ro
      - /etc/alternatives:/etc/alternatives:ro
      - /etc/passwd:/etc/passwd:ro
      - /opt/kits:/opt/kits:ro
      - /opt/kits:/home/user/anaconda3/envs:ro
      - /opt/deskcheck/guest/kit_files:/opt/files:ro
  postgres:
    extends: programs
    command: bash /opt/files/postgres.sh
    stop_signal: SIGINT
