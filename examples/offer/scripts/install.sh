#!/bin/bash
# Installs a web server. The one argument is the text of its start page, in base64.
set -euo pipefail

apt-get update
apt-get install --yes nginx
base64 --decode <<< "$1" > /var/www/html/index.html
