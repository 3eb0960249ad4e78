# Generated from operator/halvard/api by `python -m halvard.api.generate`. Do not edit.
{{- if .Values.crds.install }}
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: studies.halvard.dev
  annotations:
    helm.sh/resource-policy: keep
spec:
  group: halvard.dev
  scope: Namespaced
  names:
    kind: Study
    listKind: StudyList
    plural: studies
    singular: study
    categories:
    - halvard
  versions:
  - name: v1alpha1
    served: true
    storage: true
    subresources:
      status: {}
    additionalPrinterColumns:
    - name: Phase
      type: string
      jsonPath: .status.phase
    - name: Running
      type: integer
      jsonPath: .status.trials.running
    - name: Succeeded
      type: integer
      jsonPath: .status.trials.succeeded
    - name: Pruned
      type: integer
      jsonPath: .status.trials.pruned
    - name: Failed
      type: integer
      jsonPath: .status.trials.failed
    - name: Best
      type: number
      jsonPath: .status.best.score
    - name: Best-Trial
      type: integer
      jsonPath: .status.best.trial
    - name: Revision
      type: integer
      jsonPath: .status.revision
    - name: Pending
      type: integer
      jsonPath: .status.trials.pending
      priority: 1
    - name: Paused
      type: integer
      jsonPath: .status.trials.paused
      priority: 1
    - name: Sampler
      type: string
      jsonPath: .status.sampler
      priority: 1
    - name: Scheduler
      type: string
      jsonPath: .status.scheduler
      priority: 1
    - name: Params
      type: string
      jsonPath: .status.best.params
      priority: 1
    - name: Age
      type: date
      jsonPath: .metadata.creationTimestamp
    schema:
      openAPIV3Schema:
        type: object
        description: A search for the settings that give the best model.
        properties:
          apiVersion:
            type: string
          kind:
            type: string
          metadata:
            type: object
          spec:
            type: object
            description: What to try, and what counts as better.
            properties:
              objectives:
                type: array
                items:
                  type: object
                  description: A metric to improve.
                  properties:
                    metric:
                      type: string
                      minLength: 1
                      maxLength: 253
                      description: Its name, as the trial prints or reports it.
                    direction:
                      type: string
                      enum:
                      - minimize
                      - maximize
                      description: Which way is better.
                    goal:
                      type: number
                      description: The study ends once a finished trial is at least this good, in every objective
                        that has a goal.
                    aggregate:
                      type: string
                      enum:
                      - last
                      - best
                      description: Whether a trial's score is its last value or its best. With `best`, the first
                        objective picks the step from which all metrics are taken.
                  required:
                  - metric
                  - direction
                minItems: 1
                maxItems: 4
                description: What to improve. With several, the status holds a Pareto front, and `best` goes by
                  the first.
              constraints:
                type: array
                items:
                  type: object
                  description: A limit that a trial must keep to in order to win.
                  properties:
                    metric:
                      type: string
                      minLength: 1
                      maxLength: 253
                      description: Its name, as the trial prints or reports it.
                    min:
                      type: number
                      description: The lowest value allowed.
                    max:
                      type: number
                      description: The highest value allowed.
                  required:
                  - metric
                  x-kubernetes-validations:
                  - rule: has(self.min) || has(self.max)
                    message: sets no limit; give min, max or both
                  - rule: '!has(self.min) || !has(self.max) || self.min <= self.max'
                    message: must not be above max; swap them
                    fieldPath: .min
                maxItems: 8
                description: Limits that the winner must keep to.
              parameters:
                type: array
                items:
                  type: object
                  description: One setting to search over.
                  properties:
                    name:
                      type: string
                      maxLength: 128
                      pattern: ^[A-Za-z0-9_][A-Za-z0-9_.-]*$
                      description: 'How the trial refers to it: `$(name)` in a command, `trial.params[name]` in
                        a function.'
                    type:
                      type: string
                      enum:
                      - float
                      - int
                      - categorical
                      - ordinal
                      description: '`float` and `int` take `min` and `max`. `categorical` and `ordinal` (ordered)
                        take `values`.'
                    min:
                      type: number
                      description: The lowest value.
                    max:
                      type: number
                      description: The highest value. Equal to `min`, it fixes the parameter.
                    log:
                      type: boolean
                      description: Search on a logarithmic scale, as for a learning rate.
                    step:
                      type: number
                      minimum: 0
                      exclusiveMinimum: true
                      description: Try only `min`, `min + step` and so on, exactly as decimals.
                    values:
                      type: array
                      items:
                        x-kubernetes-preserve-unknown-fields: true
                        maxLength: 4096
                        minItems: 1
                        maxItems: 0
                        minProperties: 1
                        maxProperties: 0
                      minItems: 1
                      maxItems: 1000
                      x-kubernetes-list-type: set
                      description: 'The choices: strings, numbers or booleans.'
                    when:
                      type: object
                      additionalProperties:
                        type: array
                        items:
                          x-kubernetes-preserve-unknown-fields: true
                          maxLength: 4096
                          minItems: 1
                          maxItems: 0
                          minProperties: 1
                          maxProperties: 0
                        minItems: 1
                        maxItems: 1000
                      minProperties: 1
                      maxProperties: 16
                      description: Use this parameter only when each parameter named here has one of the values
                        listed for it.
                    prior:
                      type: object
                      description: Where the best value is believed to lie. The search starts there, and forgets
                        it if the results disagree.
                      properties:
                        value:
                          x-kubernetes-preserve-unknown-fields: true
                          maxLength: 4096
                          minItems: 1
                          maxItems: 0
                          minProperties: 1
                          maxProperties: 0
                          description: The likeliest value.
                        confidence:
                          type: string
                          enum:
                          - low
                          - medium
                          - high
                          description: How closely to search around it.
                      required:
                      - value
                    mutable:
                      type: boolean
                      description: Whether `pbt` may change it in the middle of a training. Unless this is given
                        only floats change, since the other types often decide the shape of a checkpoint.
                  required:
                  - name
                  - type
                  x-kubernetes-validations:
                  - rule: '!(self.type in [''float'', ''int'']) || has(self.min)'
                    message: is required for a float or an int; give both min and max
                    fieldPath: .min
                  - rule: '!(self.type in [''float'', ''int'']) || has(self.max)'
                    message: is required for a float or an int; give both min and max
                    fieldPath: .max
                  - rule: self.type in ['float', 'int'] || !has(self.min)
                    message: is only for a float or an int; remove it, or change the type
                    fieldPath: .min
                  - rule: self.type in ['float', 'int'] || !has(self.max)
                    message: is only for a float or an int; remove it, or change the type
                    fieldPath: .max
                  - rule: self.type in ['float', 'int'] || !has(self.step)
                    message: is only for a float or an int; remove it, or change the type
                    fieldPath: .step
                  - rule: self.type != 'int' || !has(self.min) || (self.min >= -9007199254740991.0 && self.min <=
                      9007199254740991.0 && self.min == double(int(self.min)))
                    message: must be a whole number below 2^53 for an int; round it, or use type float
                    fieldPath: .min
                  - rule: self.type != 'int' || !has(self.max) || (self.max >= -9007199254740991.0 && self.max <=
                      9007199254740991.0 && self.max == double(int(self.max)))
                    message: must be a whole number below 2^53 for an int; round it, or use type float
                    fieldPath: .max
                  - rule: self.type != 'int' || !has(self.step) || (self.step >= -9007199254740991.0 && self.step
                      <= 9007199254740991.0 && self.step == double(int(self.step)))
                    message: must be a whole number below 2^53 for an int; round it, or use type float
                    fieldPath: .step
                  - rule: '!has(self.min) || !has(self.max) || self.min <= self.max'
                    message: must not be above max; swap them
                    fieldPath: .min
                  - rule: '!has(self.min) || !has(self.max) || self.max - self.min < 1e300'
                    message: is too far from min to compute with; keep the range below 1e300
                    fieldPath: .max
                  - rule: '!has(self.log) || !self.log || !has(self.min) || self.min > 0.0'
                    message: must be above 0 on a log scale; raise it, or remove log
                    fieldPath: .min
                  - rule: '!has(self.log) || !self.log || self.type in [''float'', ''int'']'
                    message: is only for a float or an int; remove it, or change the type
                    fieldPath: .log
                  - rule: '!has(self.log) || !self.log || !has(self.step)'
                    message: cannot be used on a log scale; remove one of them, or list the values of an ordinal
                    fieldPath: .step
                  - rule: self.type in ['float', 'int'] || has(dyn(self).values)
                    message: is required for a categorical or an ordinal; list the choices
                    fieldPath: .values
                  - rule: '!(self.type in [''float'', ''int'']) || !has(dyn(self).values)'
                    message: is only for a categorical or an ordinal; use min and max, or change the type
                    fieldPath: .values
                  - rule: '!self.name.startsWith(''trial.'')'
                    message: must not start with 'trial.', which is kept for $(trial.number) and the like; rename
                      it
                    fieldPath: .name
                minItems: 1
                maxItems: 128
                x-kubernetes-list-type: map
                x-kubernetes-list-map-keys:
                - name
                description: The search space.
              forbidden:
                type: array
                items:
                  type: object
                  description: A combination that is never tried. A setting is forbidden when all that is listed
                    here holds.
                  properties:
                    when:
                      type: object
                      additionalProperties:
                        type: array
                        items:
                          x-kubernetes-preserve-unknown-fields: true
                          maxLength: 4096
                          minItems: 1
                          maxItems: 0
                          minProperties: 1
                          maxProperties: 0
                        minItems: 1
                        maxItems: 1000
                      minProperties: 1
                      maxProperties: 16
                      description: Each parameter named has one of these values.
                    above:
                      type: object
                      additionalProperties:
                        type: number
                      minProperties: 1
                      maxProperties: 16
                      description: Each parameter named is greater than this.
                    below:
                      type: object
                      additionalProperties:
                        type: number
                      minProperties: 1
                      maxProperties: 16
                      description: Each parameter named is less than this.
                  x-kubernetes-validations:
                  - rule: has(dyn(self).when) || has(self.above) || has(self.below)
                    message: names no parameter; give when, above or below
                maxItems: 64
                description: Combinations that are never tried.
              handPicked:
                type: array
                items:
                  type: object
                  additionalProperties:
                    x-kubernetes-preserve-unknown-fields: true
                    maxLength: 4096
                    minItems: 1
                    maxItems: 0
                    minProperties: 1
                    maxProperties: 0
                  minProperties: 1
                  maxProperties: 128
                maxItems: 256
                description: Settings to try before any other, and to train in full. Parameters that one leaves
                  out are drawn.
              warmStart:
                type: array
                items:
                  type: object
                  description: Earlier work whose best settings are tried first, and then searched around. Its scores
                    are not used.
                  properties:
                    study:
                      type: string
                      maxLength: 253
                      pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                      description: Another study in the same namespace, which this one waits for. For `halvard run`,
                        one in `.halvard`.
                    folder:
                      type: string
                      minLength: 1
                      maxLength: 4096
                      description: A study folder, relative to the manifest. For `halvard run` only.
                    settings:
                      type: array
                      items:
                        type: object
                        additionalProperties:
                          x-kubernetes-preserve-unknown-fields: true
                          maxLength: 4096
                          minItems: 1
                          maxItems: 0
                          minProperties: 1
                          maxProperties: 0
                        minProperties: 1
                        maxProperties: 128
                      minItems: 1
                      maxItems: 64
                      description: The settings themselves, best first, as `halvard import` writes them from another
                        tool's results.
                  x-kubernetes-validations:
                  - rule: '[has(self.study), has(self.folder), has(dyn(self).settings)].exists_one(given, given)'
                    message: exactly one of study, folder and settings is required; give each source an item of
                      its own
                    fieldPath: .study
                  - rule: '!has(self.folder) || has(self.study) || has(dyn(self).settings)'
                    message: cannot be read on a cluster; name a study in the namespace, or use halvard import runs
                    fieldPath: .folder
                maxItems: 16
                description: Earlier studies to start from. Their space may differ.
              preferences:
                type: array
                items:
                  type: object
                  description: One answer to "which of these is better?". Each side is one trade-off, or a front
                    of several.
                  properties:
                    prefer:
                      type: array
                      items:
                        type: array
                        items:
                          type: number
                        minItems: 2
                        maxItems: 4
                      minItems: 1
                      maxItems: 32
                      description: The better side. A trade-off has a value for each objective, in their order.
                    over:
                      type: array
                      items:
                        type: array
                        items:
                          type: number
                        minItems: 2
                        maxItems: 4
                      minItems: 1
                      maxItems: 32
                      description: The worse side.
                  required:
                  - prefer
                  - over
                maxItems: 128
                description: With several objectives, answers from which the search learns what to aim for.
              fidelity:
                type: object
                description: A resource that can be cut short, such as epochs, so that poor trials stop early.
                properties:
                  name:
                    type: string
                    maxLength: 128
                    pattern: ^[A-Za-z0-9_][A-Za-z0-9_.-]*$
                    description: What a command calls it, both in `$(name)` and in its output.
                  min:
                    type: number
                    minimum: 0
                    exclusiveMinimum: true
                    maximum: 1000000000000000.0
                    description: The least on which a trial is judged.
                    default: 1
                  max:
                    type: number
                    minimum: 0
                    exclusiveMinimum: true
                    maximum: 1000000000000000.0
                    description: A full training.
                  promotion:
                    type: string
                    enum:
                    - continue
                    - resume
                    - restart
                    description: 'How a trial gets more. `continue` (the default): it runs towards `max` and may
                      be stopped. `resume` (the only one under `pbt`): it is paused, and later restores its checkpoint.
                      `restart` (the default under `halving`, `hyperband`, `bohb` and `priorband`, and for fractions):
                      it runs again from nothing.'
                  eta:
                    type: integer
                    minimum: 2
                    description: One trial in `eta` goes on from each rung, with `eta` times the resource.
                    default: 3
                  countReports:
                    type: boolean
                    description: Count each report of the objective as one step, for a program that prints no step.
                    default: false
                required:
                - name
                - max
                x-kubernetes-validations:
                - rule: self.min <= self.max
                  message: must not be above max; lower it (it is 1 unless given)
                  fieldPath: .min
                - rule: self.max <= self.min * 1e15
                  message: is so far below max that there would be over 51 rungs; raise it to max / 1e15 at least
                  fieldPath: .min
                - rule: '!has(self.promotion) || self.promotion == ''restart'' || !(self.min != double(int(self.min))
                    || self.max != double(int(self.max)))'
                  message: must be restart when min or max is a fraction; remove it, or use whole numbers
                  fieldPath: .promotion
                - rule: '!self.name.startsWith(''trial.'')'
                  message: must not start with 'trial.', which is kept for $(trial.number) and the like; rename
                    it
                  fieldPath: .name
              instances:
                type: object
                description: Folds, seeds or problems on which each setting is run in turn. Its score is the mean
                  over all of them, and it is dropped as soon as it falls behind the best trial on the same ones.
                properties:
                  name:
                    type: string
                    maxLength: 128
                    pattern: ^[A-Za-z0-9_][A-Za-z0-9_.-]*$
                    description: How the trial refers to the one that it runs on, as to a parameter.
                  values:
                    type: array
                    items:
                      x-kubernetes-preserve-unknown-fields: true
                      maxLength: 4096
                      minItems: 1
                      maxItems: 0
                      minProperties: 1
                      maxProperties: 0
                    minItems: 2
                    maxItems: 100
                    x-kubernetes-list-type: set
                    description: 'The instances: strings, numbers or booleans.'
                required:
                - name
                - values
                x-kubernetes-validations:
                - rule: '!self.name.startsWith(''trial.'')'
                  message: must not start with 'trial.', which is kept for $(trial.number) and the like; rename
                    it
                  fieldPath: .name
              search:
                type: object
                description: How settings are chosen and trials stopped.
                properties:
                  sampler:
                    type: string
                    enum:
                    - auto
                    - random
                    - sobol
                    - grid
                    - tpe
                    - gp
                    - forest
                    - cmaes
                    - nsga2
                    - evolution
                    - qlearning
                    - reinforce
                    - llm
                    description: What chooses the settings.
                    default: auto
                  scheduler:
                    type: string
                    enum:
                    - auto
                    - none
                    - median
                    - asha
                    - adaptive
                    - halving
                    - hyperband
                    - bohb
                    - priorband
                    - pbt
                    description: What decides how far each trial runs.
                    default: auto
                  acquisition:
                    type: string
                    enum:
                    - logei
                    - pi
                    - lcb
                    - mes
                    description: 'How `gp` and `forest` weigh a setting''s promise against its uncertainty: by log
                      expected improvement (the default), probability of improvement, lower confidence bound or
                      max-value entropy.'
                  multiObjective:
                    type: string
                    enum:
                    - ehvi
                    - parego
                    description: 'How `gp` treats several objectives: by expected hypervolume improvement (the default),
                      or as a new random mix of them for each trial.'
                  population:
                    type: integer
                    minimum: 2
                    maximum: 1000
                    description: How many trials make a generation, under `cmaes`, `nsga2`, `evolution` and `pbt`.
                  seed:
                    type: integer
                    minimum: 0
                    description: All randomness comes from this and the trial's number.
                    default: 0
                default: {}
                x-kubernetes-validations:
                - rule: '!has(self.acquisition) || (self.sampler in [''gp'', ''forest'', ''llm'', ''auto''] && !(self.scheduler
                    in [''bohb'', ''priorband'', ''pbt'']))'
                  message: is only for sampler gp, forest, llm or auto, and not under bohb, priorband or pbt; remove
                    it
                  fieldPath: .acquisition
                - rule: '!has(self.multiObjective) || (self.sampler in [''gp'', ''llm'', ''auto''] && !(self.scheduler
                    in [''bohb'', ''priorband'', ''pbt'']))'
                  message: is only for sampler gp, llm or auto, and not under bohb, priorband or pbt; remove it
                  fieldPath: .multiObjective
                - rule: '!has(self.population) || self.sampler in [''cmaes'', ''nsga2'', ''evolution''] || self.scheduler
                    == ''pbt'''
                  message: is only for sampler cmaes, nsga2 or evolution, or scheduler pbt; remove it, or choose
                    one of them
                  fieldPath: .population
                - rule: self.?sampler.orValue('auto') == 'auto' || !(self.scheduler in ['bohb', 'priorband'])
                  message: must be auto under bohb and priorband, which choose the settings too; remove it, or use
                    scheduler hyperband
                  fieldPath: .sampler
              budget:
                type: object
                description: When to stop. The first limit reached stops new trials.
                properties:
                  trials:
                    type: integer
                    minimum: 1
                    description: How many trials to start, pruned and failed ones included.
                  fullTrainings:
                    type: number
                    minimum: 0
                    exclusiveMinimum: true
                    description: How much resource to spend, in units of `fidelity.max`.
                  duration:
                    type: string
                    maxLength: 32
                    description: How long to run, such as `2h`. Trials still running then are stopped. Time spent
                      suspended does not count.
                  joules:
                    type: number
                    minimum: 0
                    exclusiveMinimum: true
                    description: How much energy to spend; a kWh is 3600000. Runs are planned by what earlier ones
                      used, and none is cut short for it, so it can be overshot.
                  failedTrials:
                    type: integer
                    minimum: 1
                    description: The study fails when this many trials have. Unset, it fails after five failures
                      with no success.
                  untilConverged:
                    type: object
                    description: Stop before the budget is spent, once the likely gain from more trials is below
                      the noise.
                    properties:
                      tolerance:
                        type: number
                        minimum: 0
                        exclusiveMinimum: true
                        description: The least gain in the objective that is worth searching for. The default is
                          its noise, as estimated.
                x-kubernetes-validations:
                - rule: has(self.trials) || has(self.fullTrainings) || has(self.duration) || has(self.joules)
                  message: needs a limit; give trials, fullTrainings, duration or joules
                - rule: '!has(self.trials) || self.trials <= 25000'
                  message: must be at most 25000; lower it, and carry on in a new study with warmStart
                  fieldPath: .trials
                - rule: '!has(self.duration) || (self.duration.matches(''^([0-9]{1,9}([.][0-9]+)?(ms|s|m|h))+$'')
                    && self.duration.matches(''[1-9]''))'
                  message: must be a length of time above zero; write it with ms, s, m or h, such as 90s, 1h30m
                    or 48h
                  fieldPath: .duration
              parallelism:
                type: integer
                minimum: 1
                maximum: 1000
                description: How many trials run at once.
                default: 1
              suspend:
                type: boolean
                description: Stop the running trials and free their pods. They run again once this is false.
                default: false
              storage:
                type: object
                description: A volume for checkpoints, logs and models.
                properties:
                  claimName:
                    type: string
                    maxLength: 253
                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                    description: A PersistentVolumeClaim in the study's namespace.
                required:
                - claimName
              publish:
                type: object
                description: Where the best settings are written each time that the study completes.
                properties:
                  configMap:
                    type: string
                    maxLength: 253
                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                    description: A ConfigMap that the study creates and owns, with a key for each parameter and
                      `trial.json`. `halvard run` writes it to `published.json` in the study's folder.
                required:
                - configMap
              trial:
                type: object
                description: 'What each trial runs: a `command`, an image''s entry point, a `function` or a `resource`.'
                properties:
                  image:
                    type: string
                    minLength: 1
                    maxLength: 4096
                    description: Needed on a cluster only. For a `function` it must have Python 3.10 or later as
                      `python3`.
                  command:
                    type: array
                    items:
                      type: string
                      maxLength: 131071
                    minItems: 1
                    maxItems: 1000
                    description: A program whose metrics are read from its output. `$(name)` stands for a parameter
                      or the fidelity.
                  args:
                    type: array
                    items:
                      type: string
                      maxLength: 131071
                    maxItems: 1000
                    description: More arguments for `command`, or for the image's entry point if there is none.
                  function:
                    type: string
                    minLength: 1
                    maxLength: 4096
                    description: '`module:function`, called with a `halvard_trial.Trial`. The working directory
                      is importable.'
                  resource:
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                    properties:
                      apiVersion:
                        type: string
                        maxLength: 253
                        pattern: ^([a-z0-9][a-z0-9.-]*/)?[a-z0-9]+$
                      kind:
                        type: string
                        maxLength: 63
                        pattern: ^[A-Z][A-Za-z0-9]*$
                      metadata:
                        type: object
                        properties:
                          namespace:
                            type: string
                          labels:
                            type: object
                            additionalProperties:
                              type: string
                          annotations:
                            type: object
                            additionalProperties:
                              type: string
                        x-kubernetes-preserve-unknown-fields: true
                    required:
                    - apiVersion
                    - kind
                    description: An object to create for each trial, such as a Job or a PyTorchJob, with `$(name)`
                      in any of its strings.
                  succeededWhen:
                    type: object
                    description: How `resource` shows that it has succeeded. Well-known kinds need none.
                    properties:
                      condition:
                        type: string
                        minLength: 1
                        maxLength: 253
                        description: The type of one of its `status.conditions`.
                      status:
                        type: string
                        enum:
                        - 'True'
                        - 'False'
                        description: What that condition must say.
                        default: 'True'
                      field:
                        type: string
                        minLength: 1
                        maxLength: 253
                        description: A dotted path, such as `status.phase`.
                      values:
                        type: array
                        items:
                          type: string
                          minLength: 1
                          maxLength: 253
                        minItems: 1
                        maxItems: 16
                        description: What that field may say. Numbers and booleans go in quotes.
                    x-kubernetes-validations:
                    - rule: has(self.condition) != has(self.field) && has(self.field) == has(self.values)
                      message: 'needs either condition, or field and values; write {condition: Complete} or {field:
                        status.phase, values: [Succeeded]}'
                  failedWhen:
                    type: object
                    description: How it shows that it has failed, which is looked for first.
                    properties:
                      condition:
                        type: string
                        minLength: 1
                        maxLength: 253
                        description: The type of one of its `status.conditions`.
                      status:
                        type: string
                        enum:
                        - 'True'
                        - 'False'
                        description: What that condition must say.
                        default: 'True'
                      field:
                        type: string
                        minLength: 1
                        maxLength: 253
                        description: A dotted path, such as `status.phase`.
                      values:
                        type: array
                        items:
                          type: string
                          minLength: 1
                          maxLength: 253
                        minItems: 1
                        maxItems: 16
                        description: What that field may say. Numbers and booleans go in quotes.
                    x-kubernetes-validations:
                    - rule: has(self.condition) != has(self.field) && has(self.field) == has(self.values)
                      message: 'needs either condition, or field and values; write {condition: Complete} or {field:
                        status.phase, values: [Succeeded]}'
                  primaryPod:
                    type: object
                    description: The pod of a workload whose output holds the metrics.
                    properties:
                      labels:
                        type: object
                        additionalProperties:
                          type: string
                        maxProperties: 16
                        description: Labels that tell it from the others. `$(trial.workload)` stands for the workload's
                          name.
                      container:
                        type: string
                        minLength: 1
                        maxLength: 63
                        description: The container that trains. The default is the usual one for the kind, or else
                          the first.
                  metrics:
                    type: object
                    description: Where and how the metrics are read. The default is the program's output.
                    properties:
                      patterns:
                        type: array
                        items:
                          type: string
                          minLength: 1
                          maxLength: 4096
                        minItems: 1
                        maxItems: 16
                        description: Regular expressions that find the metrics in the output, or in `file`. Each
                          has two groups, a name and a value, or groups that are named after metrics.
                      file:
                        type: string
                        minLength: 1
                        maxLength: 4096
                        description: A text or JSON-lines file that the program writes.
                      tensorboard:
                        type: string
                        minLength: 1
                        maxLength: 4096
                        description: A folder in which the program writes TensorBoard event files.
                      endpoint:
                        type: object
                        description: A page in Prometheus's text format that the program serves. It is read on the
                          loopback address.
                        properties:
                          port:
                            type: integer
                            minimum: 1
                            maximum: 65535
                            description: The port on which the program listens.
                          path:
                            type: string
                            maxLength: 1024
                            pattern: ^/[!-~]*$
                            description: The page's path.
                            default: /metrics
                          interval:
                            type: string
                            maxLength: 32
                            description: How often it is read. The program should stay up for longer than this after
                              its last value.
                            default: 250ms
                        required:
                        - port
                        x-kubernetes-validations:
                        - rule: '!has(self.interval) || (self.interval.matches(''^([0-9]{1,9}([.][0-9]+)?(ms|s|m|h))+$'')
                            && self.interval.matches(''[1-9]''))'
                          message: must be a length of time above zero; write it with ms, s, m or h, such as 90s,
                            1h30m or 48h
                          fieldPath: .interval
                      prometheus:
                        type: object
                        description: A Prometheus server, which is queried from the trial's pod.
                        properties:
                          url:
                            type: string
                            maxLength: 2048
                            pattern: ^https?://[!-"$-.0->A-~]+(/[!-"$->@-~]*)?$
                            description: The server's address, without `/api/v1`.
                          queries:
                            type: object
                            additionalProperties:
                              type: string
                              minLength: 1
                              maxLength: 4096
                            minProperties: 1
                            maxProperties: 16
                            description: For each metric, PromQL that gives one series. `$(trial.name)`, `$(HOSTNAME)`
                              and the like are filled in.
                          interval:
                            type: string
                            maxLength: 32
                            description: How often they are evaluated.
                            default: 5s
                          wait:
                            type: string
                            maxLength: 32
                            description: How long to wait for the last sample once the program has ended. Make it
                              longer than the scrape interval.
                            default: 1m
                          tokenEnv:
                            type: string
                            maxLength: 253
                            pattern: ^[A-Za-z_][A-Za-z0-9_]*$
                            description: The environment variable that holds a bearer token.
                          usernameEnv:
                            type: string
                            maxLength: 253
                            pattern: ^[A-Za-z_][A-Za-z0-9_]*$
                            description: The environment variable that holds the user's name, for basic authentication.
                          passwordEnv:
                            type: string
                            maxLength: 253
                            pattern: ^[A-Za-z_][A-Za-z0-9_]*$
                            description: The environment variable that holds the password.
                          caFile:
                            type: string
                            minLength: 1
                            maxLength: 4096
                            description: A PEM file with the authorities to trust, in place of the image's.
                        required:
                        - url
                        - queries
                        x-kubernetes-validations:
                        - rule: '!has(self.interval) || (self.interval.matches(''^([0-9]{1,9}([.][0-9]+)?(ms|s|m|h))+$'')
                            && self.interval.matches(''[1-9]''))'
                          message: must be a length of time above zero; write it with ms, s, m or h, such as 90s,
                            1h30m or 48h
                          fieldPath: .interval
                        - rule: '!has(self.wait) || (self.wait.matches(''^([0-9]{1,9}([.][0-9]+)?(ms|s|m|h))+$'')
                            && self.wait.matches(''[1-9]''))'
                          message: must be a length of time above zero; write it with ms, s, m or h, such as 90s,
                            1h30m or 48h
                          fieldPath: .wait
                        - rule: has(self.usernameEnv) == has(self.passwordEnv)
                          message: and usernameEnv go together; give both or neither
                          fieldPath: .passwordEnv
                        - rule: '!has(self.tokenEnv) || !has(self.usernameEnv)'
                          message: cannot go with usernameEnv and passwordEnv; keep one way to authenticate
                          fieldPath: .tokenEnv
                    x-kubernetes-validations:
                    - rule: '[has(self.file), has(self.tensorboard), has(self.endpoint), has(self.prometheus)].filter(given,
                        given).size() <= 1'
                      message: can have only one of file, tensorboard, endpoint and prometheus; remove the others
                    - rule: '!has(self.patterns) || !(has(self.tensorboard) || has(self.endpoint) || has(self.prometheus))'
                      message: apply only to the output or a file; remove them
                      fieldPath: .patterns
                  workingDir:
                    type: string
                    minLength: 1
                    maxLength: 4096
                    description: Where it runs. The default is the image's working directory, or locally the manifest's
                      folder.
                  env:
                    type: array
                    items:
                      type: object
                      description: An environment variable, as a container has.
                      properties:
                        name:
                          type: string
                          maxLength: 253
                          pattern: ^[ -<>-~]+$
                          description: The variable's name.
                        value:
                          type: string
                          maxLength: 131071
                          description: Its value, in which `$(name)` stands for a parameter.
                        valueFrom:
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                          description: A Secret, ConfigMap or field to take it from. `halvard run` takes it from
                            its own environment instead.
                      required:
                      - name
                      x-kubernetes-validations:
                      - rule: '!has(self.value) || !has(self.valueFrom)'
                        message: cannot be used with value; remove one of them
                        fieldPath: .valueFrom
                    maxItems: 256
                    description: Environment variables.
                  gpus:
                    type: integer
                    minimum: 0
                    maximum: 1000
                    description: How many `nvidia.com/gpu` each worker requests.
                    default: 0
                  perWorker:
                    type: integer
                    minimum: 1
                    maximum: 32
                    description: How many trials run at once in one worker, sharing its `gpus` and `resources`.
                      `parallelism` counts trials.
                    default: 1
                  nodes:
                    type: integer
                    minimum: 1
                    maximum: 256
                    description: How many pods run each trial together, with the environment that `torchrun` expects.
                      Rank 0 reports.
                    default: 1
                  queue:
                    type: string
                    maxLength: 253
                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                    description: The Kueue LocalQueue that admits the pods or the workload.
                  resources:
                    type: object
                    properties:
                      requests:
                        type: object
                        additionalProperties:
                          x-kubernetes-preserve-unknown-fields: true
                          minimum: 0
                          pattern: ^\+?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][-+]?[0-9]+)?$
                      limits:
                        type: object
                        additionalProperties:
                          x-kubernetes-preserve-unknown-fields: true
                          minimum: 0
                          pattern: ^\+?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][-+]?[0-9]+)?$
                      claims:
                        type: array
                        items:
                          type: object
                          properties: {}
                          x-kubernetes-preserve-unknown-fields: true
                        maxItems: 64
                    description: Requests and limits, as a container has.
                  timeout:
                    type: string
                    maxLength: 32
                    description: A run that lasts longer fails, such as `30m`.
                  reuse:
                    type: boolean
                    description: Whether one worker runs trial after trial. Functions do by default; commands start
                      clean.
                  podTemplate:
                    type: object
                    properties:
                      metadata:
                        type: object
                        properties:
                          namespace:
                            type: string
                        x-kubernetes-preserve-unknown-fields: true
                      spec:
                        type: object
                        properties:
                          containers:
                            type: array
                            items:
                              type: object
                              properties:
                                name:
                                  type: string
                                  maxLength: 63
                                image:
                                  type: string
                                command:
                                  type: array
                                  items:
                                    type: string
                                  maxItems: 1000
                                args:
                                  type: array
                                  items:
                                    type: string
                                  maxItems: 1000
                                env:
                                  type: array
                                  items:
                                    type: object
                                    properties:
                                      name:
                                        type: string
                                    x-kubernetes-preserve-unknown-fields: true
                                    required:
                                    - name
                                  maxItems: 1000
                              x-kubernetes-preserve-unknown-fields: true
                              required:
                              - name
                            maxItems: 64
                        x-kubernetes-preserve-unknown-fields: true
                    description: Anything else that a pod's `metadata` and `spec` can say. The container named `trial`
                      trains.
                x-kubernetes-validations:
                - rule: '!has(self.__function__) || !(has(self.command) || has(self.args) || has(self.metrics) ||
                    self.nodes > 1)'
                  message: cannot go with command, args, nodes or metrics; remove them, or run the function's script
                    as a command
                  fieldPath: .function
                - rule: '!has(self.resource) || !(has(self.image) || has(self.command) || has(self.args) || has(self.env)
                    || has(self.__function__) || has(self.workingDir) || has(self.resources) || has(self.podTemplate)
                    || self.gpus > 0 || self.nodes > 1)'
                  message: describes the whole trial; move the image, command, args, env, gpus and the like into
                    it
                  fieldPath: .resource
                - rule: has(self.resource) || !(has(self.succeededWhen) || has(self.failedWhen) || has(self.primaryPod))
                  message: is needed for succeededWhen, failedWhen and primaryPod; remove them
                  fieldPath: .resource
                - rule: '!self.?resource.?metadata.?__namespace__.hasValue()'
                  message: cannot be set, as trials run in the study's namespace; remove it
                  fieldPath: .resource.metadata.namespace
                - rule: '!has(self.resource) || (has(self.succeededWhen) && has(self.failedWhen)) || self.resource.kind
                    + ''.'' + self.resource.apiVersion.split(''/'')[0] in [''Job.batch'', ''JobSet.jobset.x-k8s.io'',
                    ''TrainJob.trainer.kubeflow.org'', ''PyTorchJob.kubeflow.org'', ''TFJob.kubeflow.org'', ''XGBoostJob.kubeflow.org'',
                    ''MPIJob.kubeflow.org'', ''Workflow.argoproj.io'', ''PipelineRun.tekton.dev'']'
                  message: and failedWhen are needed unless the kind is one of Job, JobSet, TrainJob, PyTorchJob,
                    TFJob, XGBoostJob, MPIJob, Workflow, PipelineRun
                  fieldPath: .succeededWhen
                - rule: '!has(self.__function__) || (self.__function__.matches(''^[A-Za-z0-9_-]+([.][A-Za-z0-9_-]+)*:[A-Za-z_][A-Za-z0-9_]*([.][A-Za-z_][A-Za-z0-9_]*)*$'')
                    && !self.__function__.contains(''.py:''))'
                  message: must be module:function; for main in train.py, write train:main
                  fieldPath: .function
                - rule: '!has(self.timeout) || (self.timeout.matches(''^([0-9]{1,9}([.][0-9]+)?(ms|s|m|h))+$'')
                    && self.timeout.matches(''[1-9]''))'
                  message: must be a length of time above zero; write it with ms, s, m or h, such as 90s, 1h30m
                    or 48h
                  fieldPath: .timeout
                - rule: '!self.?podTemplate.?metadata.?__namespace__.hasValue()'
                  message: cannot be set, as trials run in the study's namespace; remove it
                  fieldPath: .podTemplate.metadata.namespace
                - rule: '!self.?podTemplate.?spec.?containers.hasValue() || self.podTemplate.spec.containers.all(c,
                    c.name != ''trial'' || !(has(c.command) || has(c.args)))'
                  message: the container named trial cannot set command or args; move them to spec.trial
                  fieldPath: .podTemplate.spec.containers
              task:
                type: object
                description: A built-in trainer, in place of `parameters` and a program of your own. Only for a
                  network may you give `objectives`.
                properties:
                  tabular:
                    type: object
                    description: Predict one column of a table from the others.
                    properties:
                      data:
                        type: string
                        minLength: 1
                        maxLength: 4096
                        description: 'A CSV, Parquet or Excel file: on `storage`, or locally beside the manifest.'
                      target:
                        type: string
                        minLength: 1
                        maxLength: 1024
                        description: The column to predict.
                      problem:
                        type: string
                        enum:
                        - auto
                        - classification
                        - regression
                        description: '`auto` goes by the target''s values.'
                        default: auto
                      ignore:
                        type: array
                        items:
                          type: string
                          minLength: 1
                          maxLength: 1024
                        maxItems: 1000
                        description: Columns to leave out.
                      group:
                        type: string
                        minLength: 1
                        maxLength: 1024
                        description: Rows that share this column's value stay on one side of every split.
                      time:
                        type: string
                        minLength: 1
                        maxLength: 1024
                        description: Split by this column, so that models are always judged on later rows.
                      sensitive:
                        type: string
                        minLength: 1
                        maxLength: 1024
                        description: The column whose groups `fairness_gap` compares.
                      validation:
                        type: string
                        enum:
                        - auto
                        - holdout
                        - cv
                        description: 'How trials are judged: on one held-out part, or by cross-validation.'
                        default: auto
                      testFraction:
                        type: number
                        minimum: 0
                        maximum: 0.5
                        description: The share of rows that is kept from the search, and scored once at the end.
                        default: 0.1
                      models:
                        type: array
                        items:
                          type: string
                          minLength: 1
                          maxLength: 1024
                        minItems: 1
                        maxItems: 16
                        description: The kinds of model to try. The default is those that suit the data and the
                          budget.
                      related:
                        type: array
                        items:
                          type: object
                          description: A further table, whose rows are summed up into features.
                          properties:
                            data:
                              type: string
                              minLength: 1
                              maxLength: 4096
                              description: Its file. The name without the extension is the table's name.
                            key:
                              type: string
                              minLength: 1
                              maxLength: 1024
                              description: The column that joins it to its parent.
                            parent:
                              type: string
                              minLength: 1
                              maxLength: 1024
                              description: The related table that it joins. The default is the main one.
                            parentKey:
                              type: string
                              minLength: 1
                              maxLength: 1024
                              description: That column's name in the parent, if it is another.
                            time:
                              type: string
                              minLength: 1
                              maxLength: 1024
                              description: When each row became known. Only those from before the main row's `time`
                                are used.
                          required:
                          - data
                          - key
                        maxItems: 16
                        description: Tables that join this one.
                    required:
                    - data
                    - target
                    x-kubernetes-validations:
                    - rule: '!has(self.time) || !has(self.group)'
                      message: cannot go with group; keep one way to split
                      fieldPath: .time
                  forecasting:
                    type: object
                    description: Forecast one column of a table, for one series or many.
                    properties:
                      data:
                        type: string
                        minLength: 1
                        maxLength: 4096
                        description: 'A CSV, Parquet or Excel file with a row for each series and time: on `storage`,
                          or beside the manifest.'
                      target:
                        type: string
                        minLength: 1
                        maxLength: 1024
                        description: The column to forecast.
                      time:
                        type: string
                        minLength: 1
                        maxLength: 1024
                        description: The column with each row's date, time or period number.
                      horizon:
                        type: integer
                        minimum: 1
                        maximum: 10000
                        description: How many periods ahead.
                      series:
                        type: string
                        minLength: 1
                        maxLength: 1024
                        description: The column that tells the series apart.
                      season:
                        type: integer
                        minimum: 1
                        maximum: 10000
                        description: 'The periods in a season. The default follows from the dates: 12 for months,
                          7 for days.'
                      models:
                        type: array
                        items:
                          type: string
                          minLength: 1
                          maxLength: 1024
                        minItems: 1
                        maxItems: 16
                        description: The kinds of model to try. The default is those that suit the data and the
                          budget.
                    required:
                    - data
                    - target
                    - time
                    - horizon
                  architecture:
                    type: object
                    description: Search the design of a network that classifies images.
                    properties:
                      data:
                        type: string
                        minLength: 1
                        maxLength: 4096
                        description: 'A folder with a folder of images for each class, or an array file: on `storage`,
                          or beside the manifest.'
                      size:
                        type: integer
                        minimum: 4
                        maximum: 1024
                        description: The side, in pixels, that images are scaled to. The default follows from the
                          images.
                      testFraction:
                        type: number
                        minimum: 0
                        maximum: 0.5
                        description: The share of images that is kept from the search, and scored once at the end.
                        default: 0.1
                      flip:
                        type: boolean
                        description: Also train on mirror images. Leave it off where left and right matter, as for
                          digits.
                        default: false
                      space:
                        type: string
                        maxLength: 253
                        pattern: ^(chain|cell|mobile|[A-Za-z0-9_-]+([.][A-Za-z0-9_-]+)*:[A-Za-z_][A-Za-z0-9_]*)$
                        description: '`chain`, `cell`, `mobile`, or a `module:function` in the working directory
                          that builds a network with choices.'
                        default: chain
                      method:
                        type: string
                        enum:
                        - auto
                        - random
                        - evolution
                        - qlearning
                        - reinforce
                        - enas
                        - proxyless
                        - darts
                        description: 'Up to `reinforce`, a trial trains one design, and `auto` leaves the choice
                          to `search.sampler`. The others share weights: a trial is a whole search, and the retraining
                          of its winner.'
                        default: auto
                      epochs:
                        type: integer
                        minimum: 1
                        maximum: 10000
                        description: A full training of one design.
                        default: 10
                      searchEpochs:
                        type: integer
                        minimum: 1
                        maximum: 10000
                        description: How long the shared weights are trained. For `enas`, `proxyless` and `darts`.
                      screen:
                        type: string
                        enum:
                        - synflow
                        - naswot
                        description: A proxy that scores untrained designs. The best by it are tried first.
                      sparsity:
                        type: number
                        minimum: 0
                        exclusiveMinimum: true
                        description: The share of weights to prune from each network that trains to the end.
                      hardware:
                        type: object
                        description: Where and how the model will be served. Latency and energy are measured there,
                          before any trial.
                        properties:
                          batch:
                            type: integer
                            minimum: 1
                            maximum: 4096
                            description: How many images it is given at once.
                            default: 1
                          threads:
                            type: integer
                            minimum: 1
                            maximum: 256
                            description: How many CPU threads it has.
                            default: 1
                          gpus:
                            type: integer
                            minimum: 0
                            maximum: 1
                            description: 1 to measure on an `nvidia.com/gpu`.
                            default: 0
                          nodeSelector:
                            type: object
                            additionalProperties:
                              type: string
                              maxLength: 63
                            maxProperties: 16
                            description: The labels of the nodes that will serve it. `halvard run` measures on its
                              own machine instead.
                          tolerations:
                            type: array
                            items:
                              type: object
                              x-kubernetes-preserve-unknown-fields: true
                            maxItems: 16
                            description: As a pod has, for those nodes' taints.
                          targetMs:
                            type: number
                            minimum: 0
                            exclusiveMinimum: true
                            description: The latency to aim for, as a term of the loss. For `enas`, `proxyless`
                              and `darts`.
                      epsilon:
                        type: number
                        minimum: 0
                        exclusiveMinimum: true
                        maximum: 1
                        description: How far the attack behind `adversarial_accuracy` may move a pixel, where white
                          is 1.
                        default: 0.00784313725490196
                    required:
                    - data
                    x-kubernetes-validations:
                    - rule: '!has(self.searchEpochs) || self.method in [''enas'', ''proxyless'', ''darts'']'
                      message: is only for method enas, proxyless or darts; remove it, or choose one of them
                      fieldPath: .searchEpochs
                    - rule: '!self.?hardware.?targetMs.hasValue() || self.method in [''enas'', ''proxyless'', ''darts'']'
                      message: is only for method enas, proxyless or darts; give a constraint on latency_ms instead
                      fieldPath: .hardware.targetMs
                    - rule: '!has(self.screen) || !(self.method in [''enas'', ''proxyless'', ''darts''])'
                      message: cannot go with method enas, proxyless or darts, which train all designs at once;
                        remove it
                      fieldPath: .screen
                    - rule: '!has(self.sparsity) || self.sparsity < 1.0'
                      message: must be below 1; for nine weights in ten, give 0.9
                      fieldPath: .sparsity
                  image:
                    type: object
                    description: Classify images, with a network that is searched for.
                    properties:
                      data:
                        type: string
                        minLength: 1
                        maxLength: 4096
                        description: 'A folder with a folder of images for each class, or an array file: on `storage`,
                          or beside the manifest.'
                      size:
                        type: integer
                        minimum: 4
                        maximum: 1024
                        description: The side, in pixels, that images are scaled to. The default follows from the
                          images.
                      testFraction:
                        type: number
                        minimum: 0
                        maximum: 0.5
                        description: The share of images that is kept from the search, and scored once at the end.
                        default: 0.1
                      flip:
                        type: boolean
                        description: Also train on mirror images. Leave it off where left and right matter, as for
                          digits.
                        default: false
                    required:
                    - data
                  output:
                    type: string
                    minLength: 1
                    maxLength: 4096
                    description: Where to save the model, as `data` is given. The default is `model.halvard` beside
                      the study's trials.
                x-kubernetes-validations:
                - rule: '[has(self.tabular), has(self.forecasting), has(self.architecture), has(self.image)].exists_one(given,
                    given)'
                  message: needs exactly one of tabular, forecasting, architecture, image
              energy:
                type: object
                description: What turns a trial's energy into emissions, and what an estimate assumes.
                properties:
                  gramsPerKwh:
                    type: number
                    minimum: 0
                    maximum: 10000
                    description: The CO2 that the grid emits. The default is the world's average.
                    default: 475
                  pue:
                    type: number
                    minimum: 1
                    maximum: 10
                    description: What the building draws for each unit that its computers do. It counts towards
                      emissions, not joules.
                    default: 1
                  wattsPerCore:
                    type: number
                    minimum: 0
                    exclusiveMinimum: true
                    maximum: 100000
                    description: What a busy core is taken to draw where RAPL cannot be read.
                    default: 10
                  wattsPerGpu:
                    type: number
                    minimum: 0
                    exclusiveMinimum: true
                    maximum: 100000
                    description: What a GPU is taken to draw where NVML keeps no count.
                    default: 300
              llm:
                type: object
                description: How sampler `llm` asks its model. The endpoint comes from the chart's values, or locally
                  the environment.
                properties:
                  model:
                    type: string
                    minLength: 1
                    maxLength: 256
                    description: The model's name at the endpoint. The default is the one that was configured with
                      it.
                  description:
                    type: string
                    maxLength: 4000
                    description: What is being tuned, in words, for the model to read.
                  timeoutSeconds:
                    type: integer
                    minimum: 1
                    maximum: 300
                    description: How long to wait for a reply before the default sampler chooses. At most a tenth
                      of `budget.duration` is used.
                    default: 60
            required:
            - budget
          status:
            type: object
            description: How the study is going.
            properties:
              phase:
                type: string
                enum:
                - Pending
                - Running
                - Suspended
                - Succeeded
                - Failed
                description: The state in one word; `conditions` give the reasons.
                default: Pending
              observedGeneration:
                type: integer
                description: The generation of the spec that the operator has acted on.
                default: -1
              conditions:
                type: array
                items:
                  type: object
                  description: One aspect of the study's state.
                  properties:
                    type:
                      type: string
                      description: '`Ready`, `Complete`, `Failed`, `Stalled`, `Suspended`, `Waiting` or `Pruning`.'
                    status:
                      type: string
                      enum:
                      - 'True'
                      - 'False'
                      description: Whether it holds.
                    reason:
                      type: string
                      description: Why, in one word.
                    message:
                      type: string
                      description: Why, and what to do about it.
                    lastTransitionTime:
                      type: string
                      description: When `status` last changed.
                    observedGeneration:
                      type: integer
                      description: The generation of the spec that it describes.
                  required:
                  - type
                  - status
                  - reason
                  - lastTransitionTime
                description: The study's state, for people and for tools.
              sampler:
                type: string
                description: The sampler in use.
              scheduler:
                type: string
                description: The scheduler in use.
              strategy:
                type: string
                description: What `auto` chose, and why.
              revision:
                type: integer
                description: Goes up with each new program. The counts, results and spending here are this revision's
                  alone.
                default: 1
              trials:
                type: object
                description: How many trials are in each phase.
                properties:
                  pending:
                    type: integer
                    description: Waiting for a worker.
                    default: 0
                  running:
                    type: integer
                    description: Training now.
                    default: 0
                  paused:
                    type: integer
                    description: Waiting at a rung.
                    default: 0
                  succeeded:
                    type: integer
                    description: Trained to the end.
                    default: 0
                  pruned:
                    type: integer
                    description: Stopped early.
                    default: 0
                  failed:
                    type: integer
                    description: Crashed, diverged, timed out or gave no metric.
                    default: 0
                default: {}
              setAside:
                type: integer
                description: How many of those trials no longer fit the edited spec. They count against the budget,
                  and for nothing else.
              best:
                type: object
                description: The best trial that was trained to the end.
                properties:
                  trial:
                    type: integer
                    description: Its number.
                  params:
                    type: object
                    additionalProperties:
                      x-kubernetes-preserve-unknown-fields: true
                    description: Its settings.
                  metrics:
                    type: object
                    additionalProperties:
                      type: number
                    description: Its results.
                  score:
                    type: number
                    description: Its value of the first objective.
                  schedule:
                    type: array
                    items:
                      type: object
                      description: A part of the winner's training, which lasts until the next begins.
                      properties:
                        step:
                          type: integer
                          description: The step at which it began.
                        trial:
                          type: integer
                          description: The trial that trained it.
                        params:
                          type: object
                          additionalProperties:
                            x-kubernetes-preserve-unknown-fields: true
                          description: The settings that held.
                      required:
                      - step
                      - trial
                      - params
                    description: Under `pbt`, the settings that trained its model, in at most 50 stages.
                required:
                - trial
                - params
                - metrics
              front:
                type: array
                items:
                  type: object
                  description: The best trial that was trained to the end.
                  properties:
                    trial:
                      type: integer
                      description: Its number.
                    params:
                      type: object
                      additionalProperties:
                        x-kubernetes-preserve-unknown-fields: true
                      description: Its settings.
                    metrics:
                      type: object
                      additionalProperties:
                        type: number
                      description: Its results.
                    score:
                      type: number
                      description: Its value of the first objective.
                    schedule:
                      type: array
                      items:
                        type: object
                        description: A part of the winner's training, which lasts until the next begins.
                        properties:
                          step:
                            type: integer
                            description: The step at which it began.
                          trial:
                            type: integer
                            description: The trial that trained it.
                          params:
                            type: object
                            additionalProperties:
                              x-kubernetes-preserve-unknown-fields: true
                            description: The settings that held.
                        required:
                        - step
                        - trial
                        - params
                      description: Under `pbt`, the settings that trained its model, in at most 50 stages.
                  required:
                  - trial
                  - params
                  - metrics
                description: 'With several objectives, the trials that no other beats on all of them: at most 32,
                  spread along the front.'
              task:
                type: object
                description: How far a built-in trainer has got.
                properties:
                  revision:
                    type: integer
                    description: The revision that this describes.
                  program:
                    type: string
                    description: The digest of that revision's program, as its Trials have it.
                  data:
                    type: object
                    additionalProperties:
                      type: number
                    description: What was found in the data, such as its rows and columns.
                  choices:
                    type: array
                    items:
                      type: object
                      description: A place in a network where one of several options is taken. It is searched as
                        a categorical parameter.
                      properties:
                        name:
                          type: string
                          description: The parameter's name.
                        options:
                          type: array
                          items:
                            type: string
                          description: Its values.
                      required:
                      - name
                      - options
                    description: The choices that were found in a space of networks, in the network's order.
                  screened:
                    type: array
                    items:
                      type: array
                      items:
                        type: integer
                    description: The designs that are tried first, each as the index of its option at every choice.
                  hardware:
                    type: object
                    additionalProperties:
                      type: number
                    description: What was measured on the hardware that will serve the model.
                  notes:
                    type: string
                    description: What to know about the data, such as columns that were left out.
                  model:
                    type: string
                    description: 'The saved model, once the search has ended: on `storage`, or on this machine.'
                  generation:
                    type: integer
                    description: The generation of the spec that the model was made for.
                  scores:
                    type: object
                    additionalProperties:
                      type: number
                    description: The model's scores, on the test split and in validation.
                  summary:
                    type: string
                    description: What the model is made of.
                required:
                - revision
                - data
              nextTrial:
                type: integer
                description: The number that the next new trial gets.
                default: 0
              fullTrainings:
                type: number
                description: The resource spent, in units of `fidelity.max`.
                default: 0
              energy:
                type: object
                description: What the trials' runs have used, pruned and failed ones included.
                properties:
                  joules:
                    type: number
                    description: The energy.
                  grams:
                    type: number
                    description: The CO2 that it stands for, by `spec.energy`.
                  source:
                    type: string
                    description: 'Where the figures came from: any of `NVML`, `RAPL` and `estimate`, joined by `+`.'
                required:
                - joules
                - grams
                - source
              activeSeconds:
                type: number
                description: How long the study has run, which `budget.duration` limits.
                default: 0
              previousSeconds:
                type: number
                description: The same for the revision before, in case the edit is undone.
            default: {}
        required:
        - spec
        x-kubernetes-validations:
        - rule: has(self.spec.trial) || has(self.spec.task)
          message: is required; give the command or function that each trial runs
          fieldPath: .spec.trial
        - rule: '!has(self.spec.task) || has(self.spec.storage)'
          message: is required on a cluster for a task; name a claim that holds the data, and will hold the model
          fieldPath: .spec.storage
        - rule: '!has(self.spec.warmStart) || self.spec.warmStart.all(w, !has(w.study) || w.study != self.metadata.name)'
          message: names this study itself; name an earlier one, or give this one a new name
          fieldPath: .spec.warmStart
        - rule: has(self.spec.objectives) || has(self.spec.task)
          message: is required, unless there is a task
          fieldPath: .spec.objectives
        - rule: has(self.spec.parameters) || has(self.spec.task)
          message: is required, unless there is a task
          fieldPath: .spec.parameters
        - rule: (oldSelf.hasValue() && self.status != oldSelf.value().status) || !has(self.spec.objectives) || !has(self.spec.parameters)
            || (!has(self.spec.fidelity) || self.spec.parameters.all(p, p.name != self.spec.fidelity.name))
          message: is also the name of a parameter; remove that parameter, as the scheduler sets the fidelity
          fieldPath: .spec.fidelity.name
          optionalOldSelf: true
        - rule: (oldSelf.hasValue() && self.status != oldSelf.value().status) || !has(self.spec.objectives) || !has(self.spec.parameters)
            || (has(self.spec.fidelity) || has(self.spec.instances) || self.spec.search.scheduler in ['auto', 'none'])
          message: needs a resource to cut short; add spec.fidelity, or use scheduler none
          fieldPath: .spec.search.scheduler
          optionalOldSelf: true
        - rule: (oldSelf.hasValue() && self.status != oldSelf.value().status) || !has(self.spec.objectives) || !has(self.spec.parameters)
            || (!(self.spec.search.scheduler in ['halving', 'hyperband', 'bohb', 'priorband']) || self.spec.?fidelity.?promotion.orValue('')
            != 'continue')
          message: cannot be continue under halving, hyperband, bohb or priorband, which make trials wait; use restart
            or resume, or scheduler asha or adaptive
          fieldPath: .spec.fidelity.promotion
          optionalOldSelf: true
        - rule: (oldSelf.hasValue() && self.status != oldSelf.value().status) || !has(self.spec.objectives) || !has(self.spec.parameters)
            || (self.spec.search.scheduler != 'median' || !has(self.spec.fidelity) || (self.spec.fidelity.?promotion.orValue('continue')
            == 'continue' && !(self.spec.fidelity.min != double(int(self.spec.fidelity.min)) || self.spec.fidelity.max
            != double(int(self.spec.fidelity.max)))))
          message: median can only stop running trials; use promotion continue with whole numbers, or asha or adaptive
          fieldPath: .spec.search.scheduler
          optionalOldSelf: true
        - rule: (oldSelf.hasValue() && self.status != oldSelf.value().status) || !has(self.spec.objectives) || !has(self.spec.parameters)
            || (has(self.spec.storage) || !has(self.spec.fidelity) || (self.spec.search.scheduler != 'pbt' && self.spec.fidelity.?promotion.orValue('')
            != 'resume'))
          message: is required on a cluster for promotion resume, and so for pbt; name a claim for the checkpoints
          fieldPath: .spec.storage
          optionalOldSelf: true
        - rule: (oldSelf.hasValue() && self.status != oldSelf.value().status) || !has(self.spec.objectives) || !has(self.spec.parameters)
            || (self.spec.search.scheduler != 'pbt' || !has(self.spec.trial) || (self.spec.trial.nodes == 1 && (has(self.spec.trial.command)
            || has(self.spec.trial.__function__))))
          message: pbt needs a worker to copy checkpoints, and so a command or function on one node; use another
          fieldPath: .spec.search.scheduler
          optionalOldSelf: true
        - rule: (oldSelf.hasValue() && self.status != oldSelf.value().status) || !has(self.spec.objectives) || !has(self.spec.parameters)
            || (!has(self.spec.trial) || has(self.spec.task) || has(self.spec.trial.command) || has(self.spec.trial.args)
            || has(self.spec.trial.__function__) || has(self.spec.trial.resource) || has(self.spec.trial.env))
          message: is needed, or else args, function or resource; give a program to run, or a module:function to
            call
          fieldPath: .spec.trial.command
          optionalOldSelf: true
        - rule: (oldSelf.hasValue() && self.status != oldSelf.value().status) || !has(self.spec.objectives) || !has(self.spec.parameters)
            || (!has(self.spec.trial) || (self.spec.trial.perWorker == 1 && !self.spec.trial.?reuse.orValue(false))
            || (self.spec.trial.nodes == 1 && (has(self.spec.trial.command) || has(self.spec.trial.__function__)
            || has(self.spec.task))))
          message: and perWorker need a worker, and so a command or function on one node; remove them
          fieldPath: .spec.trial.reuse
          optionalOldSelf: true
        - rule: (oldSelf.hasValue() && self.status != oldSelf.value().status) || !has(self.spec.objectives) || !has(self.spec.parameters)
            || (!has(self.spec.trial) || has(self.spec.task) || has(self.spec.trial.image) || has(self.spec.trial.resource)
            || (self.spec.trial.?podTemplate.?spec.?containers.hasValue() && self.spec.trial.podTemplate.spec.containers.exists(c,
            c.name == 'trial' && has(c.image))))
          message: is required on a cluster; name an image that has your code
          fieldPath: .spec.trial.image
          optionalOldSelf: true
        - rule: (oldSelf.hasValue() && self.status != oldSelf.value().status) || false || (!has(self.spec.task)
            || !(has(self.spec.task.architecture) || has(self.spec.task.image)) || ((!has(self.spec.objectives)
            || self.spec.objectives.all(o, o.metric in ['accuracy', 'loss', 'latency_ms', 'model_mb', 'energy_j',
            'adversarial_accuracy'])) && (!has(self.spec.constraints) || self.spec.constraints.all(c, c.metric in
            ['accuracy', 'loss', 'latency_ms', 'model_mb', 'energy_j', 'adversarial_accuracy']))))
          message: for a network, its objectives and constraints must be among accuracy, loss, latency_ms, model_mb,
            energy_j, adversarial_accuracy
          fieldPath: .spec.task
          optionalOldSelf: true
        - rule: (oldSelf.hasValue() && self.status != oldSelf.value().status) || false || (!has(self.spec.task)
            || !(has(self.spec.task.architecture) || has(self.spec.task.image)) || !(self.spec.task.?architecture.?method.orValue('auto')
            in ['auto', 'random', 'evolution', 'qlearning', 'reinforce', 'enas', 'proxyless', 'darts']) || (!has(self.spec.objectives)
            || self.spec.objectives.all(o, o.?aggregate.orValue('last') == 'last')))
          message: cannot have aggregate best, as this task keeps a trial's last weights; remove it
          fieldPath: .spec.objectives
          optionalOldSelf: true
        - rule: (oldSelf.hasValue() && self.status != oldSelf.value().status) || false || (!has(self.spec.task)
            || !(has(self.spec.task.architecture) || has(self.spec.task.image)) || !(self.spec.task.?architecture.?method.orValue('auto')
            in ['random', 'evolution', 'qlearning', 'reinforce']) || (self.spec.search.sampler in ['auto', self.spec.task.?architecture.?method.orValue('auto')]))
          message: is set by task.architecture.method; remove one of them
          fieldPath: .spec.search.sampler
          optionalOldSelf: true
        - rule: (oldSelf.hasValue() && self.status != oldSelf.value().status) || false || (!has(self.spec.task)
            || !(has(self.spec.task.architecture) || has(self.spec.task.image)) || !(self.spec.task.?architecture.?method.orValue('auto')
            in ['random', 'evolution', 'qlearning', 'reinforce']) || (!has(self.spec.search.acquisition) && !has(self.spec.search.multiObjective)))
          message: acquisition and multiObjective have no say under this task.architecture.method; remove them,
            or use auto
          fieldPath: .spec.search
          optionalOldSelf: true
        - rule: (oldSelf.hasValue() && self.status != oldSelf.value().status) || false || (!has(self.spec.task)
            || !(has(self.spec.task.architecture) || has(self.spec.task.image)) || !(self.spec.task.?architecture.?method.orValue('auto')
            in ['enas', 'proxyless', 'darts']) || (self.spec.search.scheduler in ['auto', 'none']))
          message: has nothing to cut short under method enas, proxyless or darts; remove it
          fieldPath: .spec.search.scheduler
          optionalOldSelf: true
        - rule: (oldSelf.hasValue() && self.status != oldSelf.value().status) || false || (!has(self.spec.task)
            || !(has(self.spec.task.architecture) || has(self.spec.task.image)) || !(self.spec.task.?architecture.?method.orValue('auto')
            in ['auto', 'random', 'evolution', 'qlearning', 'reinforce']) || (size(dyn(self.spec).?handPicked.orValue([]))
            == 0))
          message: names parameters, which this task knows only once it has built its space; remove it, or use a
            space of yours
          fieldPath: .spec.handPicked
          optionalOldSelf: true
        - rule: (oldSelf.hasValue() && self.status != oldSelf.value().status) || false || (!has(self.spec.task)
            || !(has(self.spec.task.architecture) || has(self.spec.task.image)) || !(self.spec.task.?architecture.?method.orValue('auto')
            in ['auto', 'random', 'evolution', 'qlearning', 'reinforce']) || (size(dyn(self.spec).?forbidden.orValue([]))
            == 0))
          message: names parameters, which this task knows only once it has built its space; remove it, or use a
            space of yours
          fieldPath: .spec.forbidden
          optionalOldSelf: true
        - rule: (oldSelf.hasValue() && self.status != oldSelf.value().status) || false || (!has(self.spec.task)
            || !(has(self.spec.task.architecture) || has(self.spec.task.image)) || !(self.spec.task.?architecture.?method.orValue('auto')
            in ['auto', 'random', 'evolution', 'qlearning', 'reinforce']) || (size(dyn(self.spec).?warmStart.orValue([]))
            == 0))
          message: names parameters, which this task knows only once it has built its space; remove it, or use a
            space of yours
          fieldPath: .spec.warmStart
          optionalOldSelf: true
        - rule: (oldSelf.hasValue() && self.status != oldSelf.value().status) || !has(self.spec.objectives) || !has(self.spec.parameters)
            || (!has(self.spec.objectives) || self.spec.objectives.all(a, self.spec.objectives.exists_one(b, b.metric
            == a.metric)))
          message: names a metric twice; remove one
          fieldPath: .spec.objectives
          optionalOldSelf: true
        - rule: (oldSelf.hasValue() && self.status != oldSelf.value().status) || !has(self.spec.objectives) || !has(self.spec.parameters)
            || (!has(self.spec.constraints) || self.spec.constraints.all(a, self.spec.constraints.exists_one(b,
            b.metric == a.metric)))
          message: names a metric twice; give its min and max in one constraint
          fieldPath: .spec.constraints
          optionalOldSelf: true
        - rule: (oldSelf.hasValue() && self.status != oldSelf.value().status) || !has(self.spec.objectives) || !has(self.spec.parameters)
            || (self.spec.objectives.all(o, o.metric == self.spec.objectives[0].metric || o.?aggregate.orValue('last')
            == 'last'))
          message: only the first may have aggregate best, as all metrics are taken from its best step; move or
            remove that
          fieldPath: .spec.objectives
          optionalOldSelf: true
        - rule: (oldSelf.hasValue() && self.status != oldSelf.value().status) || !has(self.spec.objectives) || !has(self.spec.parameters)
            || (!has(self.spec.search.multiObjective) || !(size(self.spec.objectives) == 1))
          message: needs several objectives; remove it, or add one
          fieldPath: .spec.search.multiObjective
          optionalOldSelf: true
        - rule: (oldSelf.hasValue() && self.status != oldSelf.value().status) || !has(self.spec.objectives) || !has(self.spec.parameters)
            || (!has(self.spec.search.acquisition) || size(self.spec.objectives) == 1 || self.spec.search.sampler
            == 'forest' || self.spec.search.?multiObjective.orValue('') == 'parego')
          message: has no say in expected hypervolume improvement; remove it, or set multiObjective to parego
          fieldPath: .spec.search.acquisition
          optionalOldSelf: true
        - rule: (oldSelf.hasValue() && self.status != oldSelf.value().status) || !has(self.spec.objectives) || !has(self.spec.parameters)
            || (size(self.spec.objectives) == 1 || !(self.spec.search.scheduler in ['median', 'pbt']))
          message: median and pbt take one objective; make the others constraints, or use scheduler asha or adaptive
          fieldPath: .spec.search.scheduler
          optionalOldSelf: true
        - rule: (oldSelf.hasValue() && self.status != oldSelf.value().status) || !has(self.spec.objectives) || !has(self.spec.parameters)
            || (!has(self.spec.budget.untilConverged) || (size(self.spec.objectives) == 1 && !(self.spec.search.scheduler
            == 'pbt')))
          message: needs one objective, and a scheduler other than pbt; remove it
          fieldPath: .spec.budget.untilConverged
          optionalOldSelf: true
        - rule: (oldSelf.hasValue() && self.status != oldSelf.value().status) || !has(self.spec.objectives) || !has(self.spec.parameters)
            || (!(self.spec.search.scheduler == 'pbt') || !has(self.spec.fidelity) || !(self.spec.fidelity.min !=
            double(int(self.spec.fidelity.min)) || self.spec.fidelity.max != double(int(self.spec.fidelity.max))))
          message: must count whole steps under pbt, which copies checkpoints; give whole numbers as min and max
          fieldPath: .spec.fidelity
          optionalOldSelf: true
        - rule: (oldSelf.hasValue() && self.status != oldSelf.value().status) || !has(self.spec.objectives) || !has(self.spec.parameters)
            || (!(self.spec.search.scheduler == 'pbt') || self.spec.?fidelity.?promotion.orValue('resume') == 'resume')
          message: must be resume under pbt, which copies checkpoints; remove it
          fieldPath: .spec.fidelity.promotion
          optionalOldSelf: true
        - rule: (oldSelf.hasValue() && self.status != oldSelf.value().status) || !has(self.spec.objectives) || !has(self.spec.parameters)
            || (!(self.spec.search.scheduler == 'pbt') || self.spec.parameters.exists(p, p.?mutable.orValue(p.type
            == 'float')))
          message: has none that pbt may change; add a float, or set mutable on one that leaves checkpoints loadable
          fieldPath: .spec.parameters
          optionalOldSelf: true
        - rule: (oldSelf.hasValue() && self.status != oldSelf.value().status) || !has(self.spec.objectives) || !has(self.spec.parameters)
            || (self.spec.search.scheduler == 'pbt' || self.spec.parameters.all(p, !has(p.mutable)))
          message: mutable is only for scheduler pbt; remove it
          fieldPath: .spec.parameters
          optionalOldSelf: true
        - rule: (oldSelf.hasValue() && self.status != oldSelf.value().status) || !has(self.spec.objectives) || !has(self.spec.parameters)
            || (!(self.spec.search.scheduler == 'pbt') || size(dyn(self.spec).?handPicked.orValue([])) == 0)
          message: cannot be trained in full under pbt, which changes settings on the way; give them as priors
          fieldPath: .spec.handPicked
          optionalOldSelf: true
        - rule: (oldSelf.hasValue() && self.status != oldSelf.value().status) || !has(self.spec.objectives) || !has(self.spec.parameters)
            || (!has(self.spec.instances) || self.spec.parameters.all(p, p.name != self.spec.instances.name))
          message: is also the name of a parameter; rename one of them
          fieldPath: .spec.instances.name
          optionalOldSelf: true
        - rule: (oldSelf.hasValue() && self.status != oldSelf.value().status) || !has(self.spec.objectives) || !has(self.spec.parameters)
            || (!has(self.spec.instances) || !has(self.spec.fidelity))
          message: cannot be used with fidelity, as a trial is cut short by only one of them; remove one
          fieldPath: .spec.instances
          optionalOldSelf: true
        - rule: (oldSelf.hasValue() && self.status != oldSelf.value().status) || !has(self.spec.objectives) || !has(self.spec.parameters)
            || (!has(self.spec.instances) || self.spec.search.scheduler in ['auto', 'none'])
          message: cannot run instances; use auto to race the trials, or none to run each on every instance
          fieldPath: .spec.search.scheduler
          optionalOldSelf: true
        - rule: (oldSelf.hasValue() && self.status != oldSelf.value().status) || !has(self.spec.objectives) || !has(self.spec.parameters)
            || (self.spec.parameters.all(p, !has(dyn(p).when) || size(dyn(p).when) == self.spec.parameters.filter(q,
            dyn(p).when[?q.name].hasValue() && q.type != 'float' && q.name != p.name).size()))
          message: each name under when must be another parameter, of type categorical, ordinal or int
          fieldPath: .spec.parameters
          optionalOldSelf: true
        - rule: (oldSelf.hasValue() && self.status != oldSelf.value().status) || !has(self.spec.objectives) || !has(self.spec.parameters)
            || (!has(self.spec.forbidden) || self.spec.forbidden.all(f, !has(dyn(f).when) || size(dyn(f).when) ==
            self.spec.parameters.filter(p, dyn(f).when[?p.name].hasValue()).size()))
          message: each name under when must be a parameter
          fieldPath: .spec.forbidden
          optionalOldSelf: true
        - rule: (oldSelf.hasValue() && self.status != oldSelf.value().status) || !has(self.spec.objectives) || !has(self.spec.parameters)
            || (!has(self.spec.forbidden) || self.spec.forbidden.all(f, !has(dyn(f).above) || size(dyn(f).above)
            == self.spec.parameters.filter(p, dyn(f).above[?p.name].hasValue()).size()))
          message: each name under above must be a parameter
          fieldPath: .spec.forbidden
          optionalOldSelf: true
        - rule: (oldSelf.hasValue() && self.status != oldSelf.value().status) || !has(self.spec.objectives) || !has(self.spec.parameters)
            || (!has(self.spec.forbidden) || self.spec.forbidden.all(f, !has(dyn(f).below) || size(dyn(f).below)
            == self.spec.parameters.filter(p, dyn(f).below[?p.name].hasValue()).size()))
          message: each name under below must be a parameter
          fieldPath: .spec.forbidden
          optionalOldSelf: true
        - rule: (oldSelf.hasValue() && self.status != oldSelf.value().status) || !has(self.spec.objectives) || !has(self.spec.parameters)
            || (!self.spec.?trial.?env.hasValue() || self.spec.trial.env.all(e, (has(e.value) && e.value == '$('
            + e.name + ')') || !((has(self.spec.fidelity) && self.spec.fidelity.name == e.name) || (has(self.spec.instances)
            && self.spec.instances.name == e.name) || self.spec.parameters.exists(p, p.name == e.name))))
          message: a variable named like a parameter, the fidelity or the instances must have $(name) as its value;
            or rename it
          fieldPath: .spec.trial.env
          optionalOldSelf: true
        - rule: (oldSelf.hasValue() && self.status != oldSelf.value().status) || !has(self.spec.objectives) || !has(self.spec.parameters)
            || (size(self.spec.objectives) > 1 || !has(self.spec.preferences) || size(self.spec.preferences) ==
            0)
          message: need several objectives; remove them, or add one
          fieldPath: .spec.preferences
          optionalOldSelf: true
        - rule: (oldSelf.hasValue() && self.status != oldSelf.value().status) || !has(self.spec.objectives) || !has(self.spec.parameters)
            || (self.spec.search.sampler in ['auto', 'gp'] && !(self.spec.search.scheduler in ['bohb', 'priorband'])
            && self.spec.search.?multiObjective.orValue('') != 'parego' || !has(self.spec.preferences) || size(self.spec.preferences)
            == 0)
          message: are followed only by sampler gp or auto, and not under bohb, priorband or parego; remove them
            or that
          fieldPath: .spec.preferences
          optionalOldSelf: true
        - rule: (oldSelf.hasValue() && self.status != oldSelf.value().status) || false || (!has(self.spec.task)
            || self.spec.task.?architecture.?method.orValue('auto') == 'auto' || !has(self.spec.preferences) ||
            size(self.spec.preferences) == 0)
          message: are followed only under task.architecture.method auto; remove them or that
          fieldPath: .spec.preferences
          optionalOldSelf: true
        - rule: (oldSelf.hasValue() && self.status != oldSelf.value().status) || !has(self.spec.objectives) || !has(self.spec.parameters)
            || (!has(self.spec.preferences) || size(self.spec.objectives) == 1 || self.spec.preferences.all(p, p.prefer.all(o,
            size(o) == size(self.spec.objectives)) && p.over.all(o, size(o) == size(self.spec.objectives))))
          message: each trade-off needs one value for each objective
          fieldPath: .spec.preferences
          optionalOldSelf: true
        - rule: (oldSelf.hasValue() && self.status != oldSelf.value().status) || !has(self.spec.objectives) || !has(self.spec.parameters)
            || (!has(self.spec.objectives) || self.spec.objectives.exists(o, o.metric != 'training_joules') || (has(self.spec.constraints)
            && self.spec.constraints.exists(c, c.metric != 'training_joules')))
          message: cannot be training_joules alone, as doing nothing would win; add an objective or a constraint
            on quality
          fieldPath: .spec.objectives
          optionalOldSelf: true
        - rule: (oldSelf.hasValue() && self.status != oldSelf.value().status) || !has(self.spec.objectives) || !has(self.spec.parameters)
            || (!has(self.spec.objectives) || self.spec.objectives.all(o, o.metric != 'training_joules' || o.?aggregate.orValue('last')
            == 'last'))
          message: cannot have aggregate best for training_joules, which only grows; remove it
          fieldPath: .spec.objectives
          optionalOldSelf: true
        - rule: (oldSelf.hasValue() && self.status != oldSelf.value().status) || !has(self.spec.objectives) || !has(self.spec.parameters)
            || (!has(self.spec.llm) || self.spec.search.?sampler.orValue('auto') == 'llm')
          message: is only for sampler llm; remove it, or set search.sampler to llm
          fieldPath: .spec.llm
          optionalOldSelf: true
        - rule: 'self.status != oldSelf.status || [self.spec.?objectives.hasValue() ? self.spec.objectives.map(x,
            [dyn(dyn(x).?metric), dyn(dyn(x).?direction), dyn(dyn(x).?aggregate.orValue("last"))]) : []] == [oldSelf.spec.?objectives.hasValue()
            ? oldSelf.spec.objectives.map(x, [dyn(dyn(x).?metric), dyn(dyn(x).?direction), dyn(dyn(x).?aggregate.orValue("last"))])
            : []]'
          message: 'cannot change, except for goal, as every trial is judged by it; create a new study under another
            name, and give it warmStart: [{study: NAME}] with this one''s name to start from its results'
          fieldPath: .spec.objectives
        - rule: 'self.status != oldSelf.status || oldSelf.status.nextTrial == 0 || oldSelf.spec.search.scheduler
            != ''pbt'' || [self.spec.?constraints.hasValue() ? self.spec.constraints.map(x, [dyn(dyn(x).?metric),
            dyn(dyn(x).?min), dyn(dyn(x).?max)]) : []] == [oldSelf.spec.?constraints.hasValue() ? oldSelf.spec.constraints.map(x,
            [dyn(dyn(x).?metric), dyn(dyn(x).?min), dyn(dyn(x).?max)]) : []]'
          message: 'cannot change under pbt once a trial has been created; create a new study under another name,
            and give it warmStart: [{study: NAME}] with this one''s name to start from its results'
          fieldPath: .spec.constraints
        - rule: 'self.status != oldSelf.status || oldSelf.status.nextTrial == 0 || oldSelf.spec.search.scheduler
            != ''pbt'' || [self.spec.?parameters.hasValue() ? self.spec.parameters.map(x, [dyn(dyn(x).?name), dyn(dyn(x).?type),
            dyn(dyn(x).?min), dyn(dyn(x).?max), dyn(dyn(x).?log.orValue(false)), dyn(dyn(x).?step), dyn([0] + dyn(x).?values.orValue([])),
            dyn(dyn(x).?when), dyn([dyn(dyn(x).?prior.?value), dyn(dyn(x).?prior.?confidence.orValue("medium"))]),
            dyn(dyn(x).?mutable)]) : []] == [oldSelf.spec.?parameters.hasValue() ? oldSelf.spec.parameters.map(x,
            [dyn(dyn(x).?name), dyn(dyn(x).?type), dyn(dyn(x).?min), dyn(dyn(x).?max), dyn(dyn(x).?log.orValue(false)),
            dyn(dyn(x).?step), dyn([0] + dyn(x).?values.orValue([])), dyn(dyn(x).?when), dyn([dyn(dyn(x).?prior.?value),
            dyn(dyn(x).?prior.?confidence.orValue("medium"))]), dyn(dyn(x).?mutable)]) : []]'
          message: 'cannot change under pbt once a trial has been created; create a new study under another name,
            and give it warmStart: [{study: NAME}] with this one''s name to start from its results'
          fieldPath: .spec.parameters
        - rule: 'self.status != oldSelf.status || oldSelf.status.nextTrial == 0 || oldSelf.spec.search.scheduler
            != ''pbt'' || [self.spec.?forbidden.hasValue() ? self.spec.forbidden.map(x, [dyn(dyn(x).?when), dyn(dyn(x).?above),
            dyn(dyn(x).?below)]) : []] == [oldSelf.spec.?forbidden.hasValue() ? oldSelf.spec.forbidden.map(x, [dyn(dyn(x).?when),
            dyn(dyn(x).?above), dyn(dyn(x).?below)]) : []]'
          message: 'cannot change under pbt once a trial has been created; create a new study under another name,
            and give it warmStart: [{study: NAME}] with this one''s name to start from its results'
          fieldPath: .spec.forbidden
        - rule: 'self.status != oldSelf.status || oldSelf.status.nextTrial == 0 || [self.spec.?warmStart.hasValue()
            ? self.spec.warmStart.map(x, [dyn(dyn(x).?study), dyn(dyn(x).?folder), dyn([0] + dyn(x).?settings.orValue([]))])
            : []] == [oldSelf.spec.?warmStart.hasValue() ? oldSelf.spec.warmStart.map(x, [dyn(dyn(x).?study), dyn(dyn(x).?folder),
            dyn([0] + dyn(x).?settings.orValue([]))]) : []]'
          message: 'cannot change once a trial has been created; create a new study under another name, and give
            it warmStart: [{study: NAME}] with this one''s name to start from its results'
          fieldPath: .spec.warmStart
        - rule: self.status != oldSelf.status || oldSelf.status.nextTrial == 0 || [self.spec.?search] == [oldSelf.spec.?search]
          message: 'cannot change once a trial has been created; create a new study under another name, and give
            it warmStart: [{study: NAME}] with this one''s name to start from its results'
          fieldPath: .spec.search
        - rule: self.status != oldSelf.status || oldSelf.status.nextTrial == 0 || [self.spec.?storage] == [oldSelf.spec.?storage]
          message: 'cannot change once a trial has been created; create a new study under another name, and give
            it warmStart: [{study: NAME}] with this one''s name to start from its results'
          fieldPath: .spec.storage
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: trials.halvard.dev
  annotations:
    helm.sh/resource-policy: keep
spec:
  group: halvard.dev
  scope: Namespaced
  names:
    kind: Trial
    listKind: TrialList
    plural: trials
    singular: trial
    categories:
    - halvard
  versions:
  - name: v1alpha1
    served: true
    storage: true
    subresources:
      status: {}
    additionalPrinterColumns:
    - name: Study
      type: string
      jsonPath: .metadata.labels.halvard\.dev/study
    - name: Number
      type: integer
      jsonPath: .spec.number
    - name: Phase
      type: string
      jsonPath: .status.phase
    - name: Score
      type: number
      jsonPath: .status.score
    - name: Resource
      type: number
      jsonPath: .status.resource
    - name: Revision
      type: integer
      jsonPath: .spec.revision
    - name: Reason
      type: string
      jsonPath: .status.reason
    - name: Worker
      type: string
      jsonPath: .status.worker
      priority: 1
    - name: Params
      type: string
      jsonPath: .spec.params
      priority: 1
    - name: Age
      type: date
      jsonPath: .metadata.creationTimestamp
    schema:
      openAPIV3Schema:
        type: object
        description: One set of settings that a study has tried. The operator creates these.
        properties:
          apiVersion:
            type: string
          kind:
            type: string
          metadata:
            type: object
          spec:
            type: object
            description: What is tried.
            properties:
              number:
                type: integer
                description: Its place in the study, from 0.
              revision:
                type: integer
                description: The revision of the study that it belongs to, which the label `halvard.dev/revision`
                  repeats.
                default: 1
              program:
                type: string
                description: A digest of the fields that a new revision would change.
              params:
                type: object
                additionalProperties:
                  x-kubernetes-preserve-unknown-fields: true
                description: Its settings. Inactive conditional parameters are left out.
              resource:
                type: number
                description: The resource that its first run was given.
              floor:
                type: number
                description: The step before which it is not compared with others.
              bracket:
                type: integer
                description: The group of trials that it competes with, under `halving`, `hyperband` and `pbt`.
              parent:
                type: object
                description: The trial whose checkpoint it started from, under `pbt`.
                properties:
                  trial:
                    type: integer
                    description: Its number.
                  step:
                    type: integer
                    description: The step of that checkpoint.
                required:
                - trial
                - step
              origin:
                type: string
                description: 'Under sampler `llm`: `llm` if the model proposed it, or else why the default sampler
                  did.'
            required:
            - number
            - params
            x-kubernetes-validations:
            - rule: self == oldSelf
              message: cannot change, as it records what was tried
          status:
            type: object
            description: How the trial went.
            properties:
              phase:
                type: string
                enum:
                - Pending
                - Running
                - Paused
                - Succeeded
                - Pruned
                - Failed
                description: The state in one word. Only a `Succeeded` trial has a full result.
                default: Pending
              reason:
                type: string
                description: Why it was pruned, failed, is run again or lacks some metrics, in one word.
              message:
                type: string
                description: The same in full, with a failed trial's last output.
              metrics:
                type: object
                additionalProperties:
                  type: number
                description: 'Its metrics at `resource`, or at its best step under `aggregate: best`. With `instances`,
                  their means over those run so far. Values that are not finite are left out.'
              score:
                type: number
                description: Its value of the first objective, once it has succeeded.
              resource:
                type: number
                description: The step that it has reached, or how many instances it has run.
              start:
                type: integer
                description: The step at which it was last paused, under `resume`.
              target:
                type: number
                description: The resource that its latest run was given.
              attempt:
                type: integer
                description: Goes up each time that a run has to be repeated.
                default: 1
              rungs:
                type: array
                items:
                  type: object
                  description: The exact result on which the trial was judged at one level of the resource.
                  properties:
                    resource:
                      type: number
                      description: The level.
                    metrics:
                      type: object
                      additionalProperties:
                        type: number
                      description: The objectives and constrained metrics there.
                  required:
                  - resource
                  - metrics
                description: Its results at the rungs that it has reached.
              instances:
                type: array
                items:
                  type: object
                  additionalProperties:
                    type: number
                description: The objectives and constrained metrics on each instance that it has run, in their order.
              curve:
                type: object
                description: The first objective by step, thinned to at most 100 points and rounded to six digits.
                properties:
                  steps:
                    type: array
                    items:
                      type: number
                    description: The steps, rising.
                  values:
                    type: array
                    items:
                      type: number
                    description: The value at each.
              worker:
                type: string
                description: The pod or process of its latest run.
              startTime:
                type: string
                description: When it first ran.
              completionTime:
                type: string
                description: When it ended.
              seconds:
                type: number
                description: How long its runs have taken together.
                default: 0
              joules:
                type: number
                description: The energy that its runs have used together.
                default: 0
              energySource:
                type: string
                description: 'Where that figure came from: any of `NVML`, `RAPL` and `estimate`, joined by `+`.'
              output:
                type: string
                description: The end of its output.
            default: {}
        required:
        - spec
{{- end }}
