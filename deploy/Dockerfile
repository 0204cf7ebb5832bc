# Build from the repository's root: docker build -f deploy/Dockerfile -t driftpanel:0.2.0 .
FROM python:3.11-slim AS build
RUN python -m venv /opt/driftpanel
COPY . /source
RUN /opt/driftpanel/bin/pip install --no-cache-dir --constraint /source/constraints.txt '/source[aws,azure,google]'
# The name models go into the environment now, so that nothing is downloaded at start.
RUN /opt/driftpanel/bin/python -m monitor.privacy.models && chmod -R a+rX /opt/driftpanel

FROM python:3.11-slim
COPY --from=build /opt/driftpanel /opt/driftpanel
RUN install -d -o 10001 -g 10001 /data
# No key can be made under XDG_STATE_HOME: it would go with the container, and the database would be refused.
ENV PATH=/opt/driftpanel/bin:$PATH \
    DRIFTPANEL_CONFIG=/etc/driftpanel/driftpanel.yaml \
    HOME=/tmp \
    OMP_NUM_THREADS=1 \
    PYTHONDONTWRITEBYTECODE=1 \
    XDG_STATE_HOME=/var/lib
USER 10001:10001
WORKDIR /data
EXPOSE 8080
ENTRYPOINT ["driftpanel"]
CMD ["run"]
