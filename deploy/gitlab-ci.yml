# Add this to .gitlab-ci.yml, and set two CI/CD variables:
#   CULPRIT_GIT_URL  your copy of Culprit
#   GITLAB_TOKEN     a project token, masked, with the scope api
culprit:
  stage: .post
  when: always
  allow_failure: true
  image: node:22
  inherit:
    default: false
  # One at a time, so that each starts from the history that the last one saved.
  resource_group: culprit
  variables:
    CULPRIT_DATA: $CI_PROJECT_DIR/.culprit
    CULPRIT_RETENTION_DAYS: "14"
  cache:
    key: culprit
    paths: [.culprit]
    when: always
  script:
    - git clone --quiet --depth 1 "$CULPRIT_GIT_URL" /opt/culprit
    - npm ci --prefix /opt/culprit --include=dev --no-audit --no-fund --loglevel=error
    - node /opt/culprit/dist/cli.js triage "gitlab:$CI_PIPELINE_URL" --comment
    - node /opt/culprit/dist/cli.js triage "gitlab:$CI_PROJECT_PATH"
