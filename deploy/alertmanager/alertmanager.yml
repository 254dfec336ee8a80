# Routes the alerts of ../prometheus/alerts.yml. Each receiver reads its URL from a file, since the URL is a secret.
# It is an incoming webhook of Slack's kind, which Mattermost and Rocket.Chat take too. For a pager, change `urgent`.
route:
  receiver: routine
  group_by: [alertname]
  group_wait: 1m
  group_interval: 5m
  repeat_interval: 12h
  routes:
    # Goods can be oversold now.
    - matchers: [severity = critical]
      receiver: urgent
      group_wait: 10s
      group_interval: 1m
      repeat_interval: 1h
    - matchers: [severity = info]
      repeat_interval: 4d

# Only where the first alert explains the second entirely. One that tells of harm to a seller is never muted.
inhibit_rules:
  - source_matchers: [alertname = ShelfsyncServiceDown]
    target_matchers: [alertname = ShelfsyncMetricsMissing]
    equal: [component]
  - source_matchers: [alertname = ShelfsyncSlotInactive]
    target_matchers: [alertname = ShelfsyncConnectorSilent]
    equal: [slot]
  - source_matchers: [alertname = ShelfsyncConsumerStuck]
    target_matchers: [alertname = ShelfsyncConsumerBehind]
    equal: [group]

receivers:
  - name: urgent
    slack_configs:
      - api_url_file: /etc/alertmanager/urgent-url
        send_resolved: true
        title: &title "{{ .CommonLabels.alertname }} is {{ .Status }} ({{ .CommonLabels.severity }})"
        text: &text |-
          {{ range .Alerts }}{{ .Annotations.summary }}{{ if eq .Status "resolved" }} (resolved){{ end }}
          {{ end }}{{ with index .Alerts 0 }}{{ .Annotations.description }} See {{ .Annotations.runbook }}{{ end }}
  - name: routine
    slack_configs:
      - api_url_file: /etc/alertmanager/routine-url
        send_resolved: true
        title: *title
        text: *text
