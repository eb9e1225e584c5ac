package dev.sluice.command;

import dev.sluice.config.Deployment;
import dev.sluice.options.ConfigOptions;
import dev.sluice.options.Terminal;
import dev.sluice.server.Server;
import java.io.IOException;
import java.util.Map;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** {@code sluice serve}. */
@Command(
    name = "serve",
    description =
        "Serves the HTTP API and the page to those who have a login, until Ctrl-C. In Kafka it needs the operator's role.",
    footerHeading = "%nExamples:%n",
    footer = {
      "  sluice serve --tokens tokens.json",
      "  sluice serve --tokens tokens.json --listen 0.0.0.0 --tls-cert tls.crt --tls-key tls.key"
    })
final class ServeCommand implements Callable<Integer> {
  @Option(
      names = "--port",
      paramLabel = "PORT",
      defaultValue = ServerOptions.DEFAULT_PORT,
      description = "0 for any free one. Default: ${DEFAULT-VALUE}.")
  int port;

  @Mixin ServerOptions options;
  @Mixin ConfigOptions config;
  @Mixin Output output;

  @Override
  public Integer call() throws IOException, InterruptedException {
    Deployment deployment = config.deployment();
    try (Server server = options.open(port)) {
      server.show(deployment);
      output.printLine(
          Map.of("url", server.url()),
          "The API and the page are at " + server.url() + " until Ctrl-C.");
      Thread.currentThread().join();
    }
    return Terminal.OK;
  }
}
