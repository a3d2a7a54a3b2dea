#!/usr/bin/env bash
# Runs the setup of compose.yaml as local processes, until Ctrl-C: three NATS nodes, and two
# replicas of each service. `make cluster` builds the two programs, and calls it.
#
#   cluster.sh COUNTERSIGN NATS_SERVER FOLDER [flags for every service]
set -euo pipefail
countersign=$1 nats_server=$2 folder=$3
shift 3
read -ra gateways <<<"${GATEWAYS:-127.0.0.1:8420 127.0.0.1:8421}"
read -ra models <<<"${MODELS:-127.0.0.1:8422 127.0.0.1:8423}"

[ -d "$folder" ] || "$countersign" cluster init "$folder" ${NODES:+--nodes "$NODES"} >/dev/null
url=$(sed -n 's|^client_advertise: "\(.*\)"|tls://\1|p' "$folder"/node*/nats.conf | paste -sd, -)
mkdir -p "$folder/logs"

nodes=() services=() logs=()
stop() { # the services first, so that they can finish what they began
	trap '' INT TERM
	for group in "${services[*]-}" "${nodes[*]-}"; do
		for pid in $group; do kill "$pid" 2>/dev/null || true; done
		for pid in $group; do wait "$pid" 2>/dev/null || true; done
	done
}
trap stop EXIT
trap 'exit 0' INT TERM
set -m # so that Ctrl-C reaches this script alone

await() { # PID LOG TEXT
	until grep -q "$3" "$2" 2>/dev/null; do
		kill -0 "$1" 2>/dev/null || { echo "A process ended at its start. The end of $2:"; tail -n 5 "$2"; exit 1; } >&2
		sleep 0.2
	done
}

rm -f "$folder"/logs/*.log
for node in "$folder"/node*; do
	log=$folder/logs/${node##*/}.log
	(cd "$node" && exec "$nats_server" --config nats.conf) >"$log" 2>&1 &
	nodes+=($!)
	await $! "$log" "Server is ready"
done
for replica in 0 1; do
	for service in identity approval delivery replanner notifier models gateway; do
		http=${gateways[replica]} # the models service and the gateway listen, and the others ignore the address
		[ "$service" != models ] || http=${models[replica]}
		log=$folder/logs/$service$((replica + 1)).log
		"$countersign" serve --data "$folder/data" --nats-url "$url" --only "$service" \
			--http "$http" --public-url "http://${gateways[0]}" "$@" >"$log" 2>&1 &
		services+=($!) logs+=("$log")
	done
done
for i in "${!services[@]}"; do await "${services[i]}" "${logs[i]}" "Countersign is ready"; done

cat <<END
The cluster is ready. Its logs are in $folder/logs, and Ctrl-C stops it.

  HTTP      http://${gateways[0]}, http://${gateways[1]}
  Models    http://${models[0]}/models/, http://${models[1]}/models/
  NATS      $url
  Nodes     processes ${nodes[*]}; kill one, and the others carry on

In another terminal:

  $countersign ask --data $folder/data --as agent "Deploy v2 to production?"
END
wait
