# Warm arena servers, each of which ends after its match. docs/running/fleet.md explains, and docs/untested.md says what has not been run.
apiVersion: agones.dev/v1
kind: Fleet
metadata:
  name: retick
spec:
  replicas: 2
  scheduling: Packed
  template:
    spec:
      # The server finds its public ports by these names. Plain HTTP is not among them, since it would carry the operator key.
      ports:
        - {name: default, portPolicy: Dynamic, protocol: UDP, containerPort: 7777}
        - {name: https, portPolicy: Dynamic, protocol: TCP, containerPort: 8443}
        - {name: webtransport, portPolicy: Dynamic, protocol: UDP, containerPort: 8443}
      health: {initialDelaySeconds: 10, periodSeconds: 5, failureThreshold: 3}
      counters:
        players: {count: 0, capacity: 256}
      template:
        spec:
          # More than --drain and 25 s.
          terminationGracePeriodSeconds: 60
          # Or else a service called retick would set variables that look like settings.
          enableServiceLinks: false
          volumes:
            # Its certificate must be valid for every node's address, as kubectl get gameservers shows it.
            - {name: tls, secret: {secretName: retick-tls}}
          containers:
            - name: retick
              image: registry.example/retick:latest # yours, from deploy/Dockerfile
              volumeMounts:
                - {name: tls, mountPath: /tls, readOnly: true}
              env:
                # The image has port 8080, which Agones' sidecar holds in this pod. Only the cluster reaches this one.
                - {name: RETICK_HTTP, value: ":8090"}
                - {name: RETICK_HTTPS, value: ":8443"}
                - {name: RETICK_CERT_FILE, value: /tls/tls.crt}
                - {name: RETICK_KEY_FILE, value: /tls/tls.key}
                # Without a number of rounds the arena never ends.
                - {name: RETICK_PARAM, value: "rounds=3"}
                # Three sessions of 64 beside main, which is the counter's capacity.
                - {name: RETICK_MAX_SESSIONS, value: "4"}
                - name: RETICK_OPERATOR_KEY
                  valueFrom: {secretKeyRef: {name: retick, key: operator-key}}
                - name: RETICK_TOKEN_KEY
                  valueFrom: {secretKeyRef: {name: retick, key: token-key, optional: true}}
                - name: RETICK_REDIS
                  valueFrom: {secretKeyRef: {name: retick, key: redis, optional: true}}
              # No CPU limit, since throttling would stall the tick.
              resources:
                requests: {cpu: 500m, memory: 256Mi}
                limits: {memory: 512Mi}
              securityContext:
                runAsNonRoot: true
                readOnlyRootFilesystem: true
                allowPrivilegeEscalation: false
                capabilities: {drop: [ALL]}
