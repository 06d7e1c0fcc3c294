# The image that `emotts launch` runs. From the repository's root:
#   docker build --platform linux/amd64 -f launch/Dockerfile -t IMAGE . && docker push IMAGE
# The full Python image has the compiler that some dependencies build with.
FROM python:3.12-bookworm

WORKDIR /src
COPY pyproject.toml constraints.txt README.md LICENSE ./
COPY launch/setup.sh launch/
COPY emotts_jax emotts_jax
COPY configs configs
RUN sh launch/setup.sh /opt/emotts

ENV PATH=/opt/emotts/bin:$PATH PYTHONUNBUFFERED=1
# Not /src, where Python would import the checkout in place of the installed package.
WORKDIR /job
CMD ["python", "-m", "emotts_jax", "--help"]
