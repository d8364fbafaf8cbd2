#!/usr/bin/env bash
# The real servers that tests run against, on loopback.
#
#   scripts/services.sh install [NAME…]          needs micromamba, and apt-get for postgres and redis
#   eval "$(scripts/services.sh start [NAME…])"  starts those that are not running, and prints their URLs
#   scripts/services.sh stop [NAME…]             stops them and removes their data
#
# DRAGLINE_SERVICES_HOME is where they are installed. Another DRAGLINE_SERVICES_PORT gives a separate set of servers.
set -euo pipefail

ALL=(solr opensearch seaweedfs postgres redis)
INSTALLS=${DRAGLINE_SERVICES_HOME:-/opt/svc}
BASE_PORT=${DRAGLINE_SERVICES_PORT:-18200}
STATE=${TMPDIR:-/tmp}/dragline-services-$BASE_PORT
START_SECONDS=300
SOLR_PORT=$((BASE_PORT + 83)) OPENSEARCH_PORT=$((BASE_PORT + 92)) S3_PORT=$((BASE_PORT + 36))
POSTGRES_PORT=$((BASE_PORT + 54)) REDIS_PORT=$((BASE_PORT + 79))

fail() { echo "services.sh: $*" >&2; exit 1; }
answers() { curl --noproxy '*' --silent --fail --max-time 5 --output /dev/null "$1"; }
postgres_bin() { compgen -G '/usr/lib/postgresql/*/bin/initdb' | sort -V | tail -1 | sed 's|/initdb$||'; }

from_conda() { [[ -d $INSTALLS/$1/conda-meta ]] || micromamba create -y -q -p "$INSTALLS/$1" -c conda-forge "$2"; }
from_debian() { apt-get update -qq && DEBIAN_FRONTEND=noninteractive apt-get install -y -qq "$1"; }

# OpenSearch and PostgreSQL refuse to run as root.
drop_root() {
  AS_USER=()
  [[ $EUID == 0 ]] || return 0
  chown -R nobody "$@"
  AS_USER=(setpriv --reuid=nobody --regid="$(id -g nobody)" --clear-groups)
}

# Each service has install_, run_ (which becomes the server, in its data folder), ready_ and url_.

install_solr() { from_conda solr apache-solr=10.0.0; }
run_solr() {
  local solr=$INSTALLS/solr/libexec/apache-solr
  mkdir -p logs home/configsets
  cp -r "$solr/server/solr/configsets/_default" home/configsets/
  JAVA_HOME=$INSTALLS/solr/lib/jvm SOLR_PID_DIR=$PWD SOLR_LOGS_DIR=$PWD/logs SOLR_HOST_BIND=127.0.0.1 \
    SOLR_ULIMIT_CHECKS=false SOLR_OPTS=-XX:TieredStopAtLevel=1 \
    exec "$solr/bin/solr" start -f --user-managed --force -p $SOLR_PORT -m 512m --solr-home "$PWD/home"
}
ready_solr() { answers "http://127.0.0.1:$SOLR_PORT/solr/admin/cores"; }
url_solr() { echo "DRAGLINE_TEST_SOLR=http://127.0.0.1:$SOLR_PORT/solr"; }

install_opensearch() { from_conda opensearch opensearch=3.5.0; }
run_opensearch() {
  local home=$INSTALLS/opensearch/libexec/opensearch
  mkdir -p data logs tmp "$home/plugins" "$home/logs"
  cp -r "$home/config" .
  drop_root . "$home/logs"
  OPENSEARCH_JAVA_HOME=$INSTALLS/opensearch/lib/jvm OPENSEARCH_PATH_CONF=$PWD/config OPENSEARCH_TMPDIR=$PWD/tmp \
    OPENSEARCH_JAVA_OPTS='-Xms512m -Xmx512m -XX:TieredStopAtLevel=1' \
    exec "${AS_USER[@]}" "$home/bin/opensearch" -Ediscovery.type=single-node -Enetwork.host=127.0.0.1 \
    -Ehttp.port=$OPENSEARCH_PORT -Etransport.port=$((OPENSEARCH_PORT + 1)) -Epath.data="$PWD/data" \
    -Epath.logs="$PWD/logs" -Ecluster.routing.allocation.disk.threshold_enabled=false
}
ready_opensearch() { answers "http://127.0.0.1:$OPENSEARCH_PORT/_cluster/health?wait_for_status=yellow"; }
url_opensearch() { echo "DRAGLINE_TEST_OPENSEARCH=http://127.0.0.1:$OPENSEARCH_PORT"; }

install_seaweedfs() { from_conda seaweedfs seaweedfs=4.18; }
run_seaweedfs() {
  echo '{"identities": [{"name": "test", "credentials": [{"accessKey": "test", "secretKey": "testsecret"}],
    "actions": ["Admin", "Read", "Write", "List"]}]}' > s3.json
  exec "$INSTALLS/seaweedfs/bin/weed" server -dir="$PWD" -ip=127.0.0.1 -ip.bind=127.0.0.1 -master.telemetry=false \
    -master.port=$((S3_PORT - 3)) -volume.port=$((S3_PORT - 2)) -filer.port=$((S3_PORT - 1)) -s3 -s3.port=$S3_PORT \
    -s3.port.iceberg=0 -s3.config="$PWD/s3.json" -master.volumeSizeLimitMB=256 -volume.max=500
}
ready_seaweedfs() { answers "http://127.0.0.1:$S3_PORT/healthz"; }
url_seaweedfs() { echo "DRAGLINE_TEST_S3=http://test:testsecret@127.0.0.1:$S3_PORT"; }

install_postgres() { [[ -n $(postgres_bin) ]] || from_debian postgresql; }
run_postgres() {
  drop_root .
  "${AS_USER[@]}" "$(postgres_bin)/initdb" -D data -U postgres -A trust -E UTF8 --locale=C --no-sync
  exec "${AS_USER[@]}" "$(postgres_bin)/postgres" -D data -p $POSTGRES_PORT -k "$PWD" -c listen_addresses=127.0.0.1 \
    -c max_connections=300
}
ready_postgres() { "$(postgres_bin)/pg_isready" -q -h 127.0.0.1 -p $POSTGRES_PORT -U postgres; }
url_postgres() { echo "DRAGLINE_TEST_POSTGRES=postgres://postgres@127.0.0.1:$POSTGRES_PORT/postgres"; }

install_redis() { command -v redis-server > /dev/null || from_debian redis-server; }
run_redis() { exec redis-server --bind 127.0.0.1 --port $REDIS_PORT --dir "$PWD" --save ''; }
ready_redis() { redis-cli -h 127.0.0.1 -p $REDIS_PORT ping > /dev/null 2>&1; }
url_redis() { echo "DRAGLINE_TEST_REDIS=redis://127.0.0.1:$REDIS_PORT"; }

# The start time tells our process from a later one that was given the same id. A zombie has none.
started_at() { awk '{ sub(/.*\) /, ""); if ($1 != "Z") print $20 }' "/proc/$1/stat" 2> /dev/null; }

running_pid() {
  local pid time
  [[ -f $STATE/$1.pid ]] && read -r pid time < "$STATE/$1.pid" && [[ -n $time && $(started_at "$pid") == "$time" ]] &&
    echo "$pid"
}

launch() {
  running_pid "$1" > /dev/null && return
  "ready_$1" && fail "the port for $1 is in use. Set DRAGLINE_SERVICES_PORT to something other than $BASE_PORT."
  rm -rf "${STATE:?}/$1"
  mkdir -p "$STATE/$1"
  # Job control gives the server a process group of its own, so that it outlives this script's caller.
  set -m
  (cd "$STATE/$1" && "run_$1") < /dev/null > "$STATE/$1.log" 2>&1 &
  set +m
  echo "$! $(started_at $!)" > "$STATE/$1.pid"
}

await_ready() {
  until "ready_$1"; do
    if ! running_pid "$1" > /dev/null || ((SECONDS > START_SECONDS)); then
      tail -20 "$STATE/$1.log" >&2
      fail "$1 did not start. Has \"scripts/services.sh install $1\" been run?"
    fi
    sleep 0.5
  done
}

halt() {
  local pid
  if pid=$(running_pid "$1"); then
    # The data is thrown away, so only PostgreSQL, which holds shared memory, is asked to tidy up.
    if [[ $1 == postgres ]]; then kill -QUIT "$pid"; else kill -KILL -- "-$pid"; fi
    while running_pid "$1" > /dev/null; do sleep 0.1; done
  fi
  rm -rf "${STATE:?}/$1" "$STATE/$1.pid" "$STATE/$1.log"
}

action=${1:-}
shift || true
(($#)) || set -- "${ALL[@]}"
names=()
for name; do
  case $name in s3) name=seaweedfs ;; postgresql) name=postgres ;; redis-server) name=redis ;; esac
  [[ " ${ALL[*]} " == *" $name "* ]] || fail "unknown service \"$name\". There are: ${ALL[*]}."
  names+=("$name")
done

case $action in
  install) for name in "${names[@]}"; do "install_$name" >&2; done ;;
  start)
    for name in "${names[@]}"; do launch "$name"; done
    for name in "${names[@]}"; do await_ready "$name"; done
    echo "export $(for name in "${names[@]}"; do "url_$name"; done | paste -sd ' ')"
    ;;
  stop) for name in "${names[@]}"; do halt "$name"; done ;;
  *) fail "usage: scripts/services.sh install|start|stop [${ALL[*]}]" ;;
esac
