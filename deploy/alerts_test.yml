# promtool test rules deploy/alerts_test.yml
rule_files: [alerts.yml]

tests:
  - name: a server just within every bound raises nothing
    interval: 1m
    input_series:
      - {series: 'up{job="retick"}', values: 1x20}
      - {series: 'retick_sessions_ended_total{reason="ended"}', values: 0+1x20}
      - {series: 'retick_sessions_ended_total{reason="failed"}', values: 2x20}
      - {series: retick_stalled_sessions, values: 0x20}
      - {series: retick_redis_up, values: 1x20}
      - {series: retick_relay_gaps_total, values: 0+1x20}
      - {series: retick_leaderboard_failures_total, values: 1x20}
      - {series: retick_tick_seconds_count, values: 0+1200x20}
      - {series: retick_missed_ticks_total, values: 0+11x20}
      - {series: retick_skipped_ticks_total, values: 0x12 40x8}
      - {series: 'retick_limit_reached_total{limit="http_connections"}', values: 6x20}
      - {series: 'retick_limit_reached_total{limit="sessions"}', values: 1x20}
      - {series: 'retick_limit_reached_total{limit="players"}', values: 0+100x20}
      - {series: 'retick_limit_reached_total{limit="ticket_life"}', values: 0+4x20}
      - {series: retick_over_budget_total, values: 0+20x20}
      - {series: retick_recordings_stopped_total, values: 1x20}
      - {series: retick_save_failures_total, values: 1x20}
      - {series: retick_result_failures_total, values: 1x20}
      - {series: retick_loss_ratio_count, values: 0+100x20}
      - {series: retick_loss_ratio_sum, values: 0+4x20}
      - {series: retick_shots_total, values: 0+100x20}
      - {series: retick_shots_clamped_total, values: 0+9x20}
      - {series: 'retick_dropped_datagrams_total{reason="forged"}', values: 0+50000x20}
    promql_expr_test:
      - {expr: ALERTS, eval_time: 15m, exp_samples: []}

  - name: a server just beyond every bound raises everything
    interval: 1m
    input_series:
      - {series: 'up{job="retick"}', values: 0x20}
      - {series: 'retick_sessions_ended_total{reason="failed"}', values: 0x10 1x10}
      - {series: retick_stalled_sessions, values: 1x20}
      - {series: retick_redis_up, values: 0x20}
      - {series: retick_relay_gaps_total, values: 0+2x20}
      - {series: retick_leaderboard_failures_total, values: 0x10 1x10}
      - {series: retick_tick_seconds_count, values: 0+1200x20}
      - {series: retick_missed_ticks_total, values: 0+13x20}
      - {series: retick_skipped_ticks_total, values: 0x12 70x8}
      - {series: 'retick_limit_reached_total{limit="http_connections"}', values: 0x10 6x10}
      - {series: 'retick_limit_reached_total{limit="sessions"}', values: 0x10 1x10}
      - {series: 'retick_limit_reached_total{limit="ticket_life"}', values: 0+6x20}
      - {series: retick_over_budget_total, values: 0+60x20}
      - {series: retick_recordings_stopped_total, values: 0x10 1x10}
      - {series: retick_save_failures_total, values: 0x10 1x10}
      - {series: retick_result_failures_total, values: 0x10 1x10}
      - {series: retick_loss_ratio_count, values: 0+100x20}
      - {series: retick_loss_ratio_sum, values: 0+6x20}
      - {series: retick_shots_total, values: 0+100x20}
      - {series: retick_shots_clamped_total, values: 0+11x20}
      - {series: 'retick_dropped_datagrams_total{reason="forged"}', values: 0+35000x20}
      - {series: 'retick_dropped_datagrams_total{reason="malformed"}', values: 0+35000x20}
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 15m
        exp_samples:
          - {labels: '{alertname="RetickDown"}', value: 1}
          - {labels: '{alertname="RetickSessionFailed"}', value: 1}
          - {labels: '{alertname="RetickSessionStalled"}', value: 1}
          - {labels: '{alertname="RetickTicksMissed"}', value: 1}
          - {labels: '{alertname="RetickPaused"}', value: 1}
          - {labels: '{alertname="RetickConnectionsRefused"}', value: 1}
          - {labels: '{alertname="RetickNoRoom"}', value: 1}
          - {labels: '{alertname="RetickTicketsExpired"}', value: 1}
          - {labels: '{alertname="RetickClientsOverBudget"}', value: 1}
          - {labels: '{alertname="RetickRecordingStopped"}', value: 1}
          - {labels: '{alertname="RetickSaveFailed"}', value: 1}
          - {labels: '{alertname="RetickResultLost"}', value: 1}
          - {labels: '{alertname="RetickPacketLoss"}', value: 1}
          - {labels: '{alertname="RetickShotsClamped"}', value: 1}
          - {labels: '{alertname="RetickFlooded"}', value: 1}
          - {labels: '{alertname="RetickRedisAway"}', value: 1}
          - {labels: '{alertname="RetickRelayGaps"}', value: 1}
          - {labels: '{alertname="RetickScoresLost"}', value: 1}
