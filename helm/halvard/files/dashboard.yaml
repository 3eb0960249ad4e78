# Grafana's JSON model, which the chart converts. "y" is in quotes, or it would be read as true.
uid: halvard
title: Halvard
tags: [halvard]
schemaVersion: 39
time: {from: now-24h, to: now}
refresh: 1m
graphTooltip: 1

templating:
  list:
    - {name: datasource, label: Data source, type: datasource, query: prometheus}
    - name: namespace
      label: Namespace
      type: query
      datasource: &source {type: prometheus, uid: "${datasource}"}
      query: label_values(halvard_study_parallelism, study_namespace)
      refresh: 2
      sort: 1
      multi: true
      includeAll: true
      allValue: .*
    - name: study
      label: Study
      type: query
      datasource: *source
      query: label_values(halvard_study_parallelism{study_namespace=~"$namespace"}, study)
      refresh: 2
      sort: 1
      multi: true
      includeAll: true
      allValue: .*
    - name: metric
      label: Trial metric
      type: query
      datasource: *source
      query: label_values(halvard_trial_metric{namespace=~"$namespace", study=~"$study"}, metric)
      refresh: 2
      sort: 1

panels:
  - id: 1
    title: Studies by phase
    type: stat
    datasource: *source
    gridPos: {x: 0, "y": 0, w: 12, h: 6}
    options: {colorMode: none, graphMode: none, textMode: value_and_name}
    targets:
      - {refId: A, expr: "sum by (phase) (halvard_studies)", legendFormat: "{{phase}}", instant: true}

  - id: 2
    title: Waiting or failed
    type: table
    datasource: *source
    gridPos: {x: 12, "y": 0, w: 12, h: 6}
    fieldConfig: {defaults: {noValue: None}, overrides: []}
    transformations:
      - {id: organize, options: {excludeByName: {Time: true, Value: true}}}
    targets:
      - refId: A
        expr: >-
          max by (study_namespace, study, condition, reason)
          (halvard_study_condition{study_namespace=~"$namespace", study=~"$study", condition=~"Waiting|Failed"})
        format: table
        instant: true

  - id: 3
    title: Trials a minute
    type: timeseries
    datasource: *source
    gridPos: {x: 0, "y": 6, w: 12, h: 8}
    targets:
      - refId: A
        expr: >-
          60 * sum by (phase) (rate(halvard_study_trials{study_namespace=~"$namespace", study=~"$study",
          phase=~"Succeeded|Pruned|Failed"}[$__rate_interval]))
        legendFormat: "{{phase}}"
      - refId: B
        expr: >-
          60 * sum(rate(halvard_study_repeats_total{study_namespace=~"$namespace", study=~"$study"}[$__rate_interval]))
        legendFormat: Repeated

  - id: 4
    title: Running trials against parallelism
    description: A lasting gap means that pods cannot start, or that trials are waiting for a rung.
    type: timeseries
    datasource: *source
    gridPos: {x: 12, "y": 6, w: 12, h: 8}
    fieldConfig: {defaults: {min: 0, decimals: 0}, overrides: []}
    targets:
      - refId: A
        expr: >-
          max by (study_namespace, study)
          (halvard_study_trials{study_namespace=~"$namespace", study=~"$study", phase="Running"})
          unless on (study_namespace, study) halvard_study_condition{condition=~"Complete|Failed|Suspended"}
        legendFormat: "{{study_namespace}}/{{study}} running"
      - refId: B
        expr: >-
          max by (study_namespace, study) (halvard_study_parallelism{study_namespace=~"$namespace", study=~"$study"})
          unless on (study_namespace, study) halvard_study_condition{condition=~"Complete|Failed|Suspended"}
        legendFormat: "{{study_namespace}}/{{study}} parallelism"

  - id: 5
    title: Best score
    type: timeseries
    datasource: *source
    gridPos: {x: 0, "y": 14, w: 12, h: 8}
    fieldConfig: {defaults: {custom: {lineInterpolation: stepAfter}}, overrides: []}
    targets:
      - refId: A
        expr: max by (study_namespace, study) (halvard_study_best_score{study_namespace=~"$namespace", study=~"$study"})
        legendFormat: "{{study_namespace}}/{{study}}"

  - id: 6
    title: Live trials' $metric
    description: A trial that is shorter than the scrape interval may be missing.
    type: timeseries
    datasource: *source
    gridPos: {x: 12, "y": 14, w: 12, h: 8}
    options: {legend: {showLegend: false}}
    targets:
      - refId: A
        expr: >-
          max by (namespace, study, trial)
          (halvard_trial_metric{namespace=~"$namespace", study=~"$study", metric="$metric"})
        legendFormat: "{{namespace}}/{{study}} trial {{trial}}"

  - id: 7
    title: From a free worker to its next trial
    type: timeseries
    datasource: *source
    gridPos: {x: 0, "y": 22, w: 8, h: 7}
    fieldConfig: {defaults: {unit: s, min: 0}, overrides: []}
    targets:
      - refId: A
        expr: histogram_quantile(0.5, sum by (le) (rate(halvard_decision_seconds_bucket[$__rate_interval])))
        legendFormat: Median
      - refId: B
        expr: histogram_quantile(0.99, sum by (le) (rate(halvard_decision_seconds_bucket[$__rate_interval])))
        legendFormat: 99th percentile

  - id: 8
    title: Operator memory
    type: timeseries
    datasource: *source
    gridPos: {x: 8, "y": 22, w: 8, h: 7}
    fieldConfig: {defaults: {unit: bytes, min: 0}, overrides: []}
    targets:
      - {refId: A, expr: "process_resident_memory_bytes and on (job, instance) halvard_leader", legendFormat: "{{pod}}"}

  - id: 9
    title: Leaders and loop errors
    description: There should be one leader, and no errors.
    type: timeseries
    datasource: *source
    gridPos: {x: 16, "y": 22, w: 8, h: 7}
    fieldConfig: {defaults: {min: 0}, overrides: []}
    targets:
      - {refId: A, expr: "sum(halvard_leader)", legendFormat: Leaders}
      - {refId: B, expr: "60 * sum(rate(halvard_study_errors_total[$__rate_interval]))", legendFormat: Errors a minute}
