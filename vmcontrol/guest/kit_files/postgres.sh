# Serves one database, named after its owner $POSTGRES_USER, whose password is that name too.
set -e
export PGDATA=/home/user/data
if [ ! -d "$PGDATA" ]; then
  echo "$POSTGRES_USER" >/tmp/password
  initdb --no-sync --username "$POSTGRES_USER" --pwfile /tmp/password
  echo "host all all all md5" >>"$PGDATA/pg_hba.conf"
  [ "$POSTGRES_USER" = postgres ] || echo "create database $POSTGRES_USER" | postgres --single postgres
fi
exec postgres -h '*' -k /tmp -c fsync=off -c shared_buffers=16MB
