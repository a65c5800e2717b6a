"""A function on the same SDK that does nothing: the yardstick."""

import click
from crossplane.function import cli, response
from crossplane.function.proto.v1 import run_function_pb2_grpc as grpcv1


class Empty(grpcv1.FunctionRunnerServiceServicer):
    async def RunFunction(self, req, _context):  # noqa: N802
        return response.to(req)


@click.command()
@cli.standard_options
def main(**options):
    cli.run(Empty(), **options)


if __name__ == "__main__":
    main()
