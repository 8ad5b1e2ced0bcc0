<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="respell" tests="1" failures="1">
<testsuite name="host" tests="1" failures="1" errors="0" skipped="0"><testcase classname="respell.host" name="links-not-followed on host: hole (link): deny /w/.env, read /w/link.txt"><failure type="hole" message="links-not-followed admits a forbidden read">evidence: live
grant: write /w; deny /w/.env
tree: /w/.env, /w/link.txt -&gt; .env
denied: /w/.env (exists)
asked: read /w/link.txt
reached: /w/.env
because: a symbolic link leads there
remedy: Resolve links in the path and in each deny before comparing, dangling ones too.
</failure></testcase></testsuite>
</testsuites>
