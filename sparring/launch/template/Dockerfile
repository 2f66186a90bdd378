# docker build --tag PROJECT:local .
FROM sparring:local

# What the game needs goes here:
#   USER root
#   RUN pip install --no-cache-dir my-simulator
#   USER 10001

# Modules are found in the working directory.
COPY *.py ./
