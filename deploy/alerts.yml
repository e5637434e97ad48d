# Example alert rules for Prometheus. docs/running/operating.md explains the metrics.
groups:
  - name: retick
    rules:
      - alert: RetickDown
        expr: up{job="retick"} == 0
        for: 1m
        labels: {severity: page}
        annotations:
          summary: "{{ $labels.instance }} does not answer."

      - alert: RetickSessionFailed
        expr: increase(retick_sessions_ended_total{reason="failed"}[10m]) > 0
        labels: {severity: page}
        annotations:
          summary: "A session on {{ $labels.instance }} failed. The log has the cause."

      - alert: RetickSessionStalled
        expr: retick_stalled_sessions > 0
        labels: {severity: page}
        annotations:
          summary: "A session on {{ $labels.instance }} is stuck. The log has its stack."

      - alert: RetickTicksMissed
        expr: rate(retick_missed_ticks_total[5m]) / rate(retick_tick_seconds_count[5m]) > 0.01
        for: 5m
        labels: {severity: page}
        annotations:
          summary: "Over 1% of the ticks on {{ $labels.instance }} begin a whole period late."

      - alert: RetickPaused
        expr: increase(retick_skipped_ticks_total[5m]) / increase(retick_tick_seconds_count[5m]) > 0.01
        labels: {severity: page}
        annotations:
          summary: "Sessions on {{ $labels.instance }} stood still for over 3 s of the last 5 minutes."

      - alert: RetickConnectionsRefused
        expr: increase(retick_limit_reached_total{limit=~"connections|http_connections"}[10m]) > 0
        labels: {severity: page}
        annotations:
          summary: "{{ $labels.instance }} has reached its limit of {{ $labels.limit }}, which locks new players out."

      - alert: RetickNoRoom
        expr: increase(retick_limit_reached_total{limit=~"sessions|browser_connections"}[10m]) > 0
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} has reached its limit of {{ $labels.limit }}."

      - alert: RetickTicketsExpired
        expr: increase(retick_limit_reached_total{limit="ticket_life"}[10m]) > 50
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} refuses many tickets as expired. Compare its clock with the backend's."

      - alert: RetickClientsOverBudget
        expr: rate(retick_over_budget_total[5m]) > 0.5
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "Players on {{ $labels.instance }} are sent more than 10 KB/s."

      - alert: RetickRecordingStopped
        expr: increase(retick_recordings_stopped_total[10m]) > 0
        labels: {severity: warning}
        annotations:
          summary: "A recording on {{ $labels.instance }} has stopped. Check the disk."

      - alert: RetickSaveFailed
        expr: increase(retick_save_failures_total[10m]) > 0
        labels: {severity: warning}
        annotations:
          summary: "A session's save on {{ $labels.instance }} is not up to date. Check the disk."

      - alert: RetickResultLost
        expr: increase(retick_result_failures_total[10m]) > 0
        labels: {severity: warning}
        annotations:
          summary: "The result hook on {{ $labels.instance }} failed. The log has the result."

      - alert: RetickPacketLoss
        expr: rate(retick_loss_ratio_sum[5m]) / rate(retick_loss_ratio_count[5m]) > 0.05
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "Players on {{ $labels.instance }} lose over 5% of their packets."

      - alert: RetickShotsClamped
        expr: rate(retick_shots_clamped_total[5m]) / rate(retick_shots_total[5m]) > 0.1
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "Over 10% of the shots on {{ $labels.instance }} are clamped. Its players may be too far away."

      - alert: RetickFlooded
        expr: sum without (reason) (rate(retick_dropped_datagrams_total[5m])) > 1000
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} drops over 1,000 datagrams a second."

      - alert: RetickRedisAway
        expr: retick_redis_up == 0
        for: 1m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} cannot reach Redis. Its matches go on, apart from the fleet."

      - alert: RetickRelayGaps
        expr: increase(retick_relay_gaps_total[10m]) > 10
        labels: {severity: warning}
        annotations:
          summary: "Relays on {{ $labels.instance }} keep missing messages, and their spectators see stalls."

      - alert: RetickScoresLost
        expr: increase(retick_leaderboard_failures_total[10m]) > 0
        labels: {severity: warning}
        annotations:
          summary: "A result on {{ $labels.instance }} may have missed the leaderboard. The log has it."
