# The gRPC service. This file has not been built or tested. See docs/service.md.
FROM python:3.14-slim
ARG EXTRAS=""
COPY . /source
RUN pip install --no-cache-dir "/source${EXTRAS:+[$EXTRAS]}" && rm -r /source && useradd filmstrip
USER filmstrip
EXPOSE 50051
# It refuses to start without TLS and a token, or else --open-to-anyone.
ENV FILMSTRIP_LISTEN=0.0.0.0:50051
ENTRYPOINT ["filmstrip", "serve"]
