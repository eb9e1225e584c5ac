package dev.sluice.command;

import dev.sluice.config.Deployment;
import dev.sluice.local.Loopback;
import dev.sluice.options.ConfigOptions;
import dev.sluice.options.Terminal;
import dev.sluice.server.Listening;
import dev.sluice.server.Server;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** {@code sluice ui}. */
@Command(
    name = "ui",
    description =
        "Serves a live, read-only page of nodes, queues, teams and decisions, until Ctrl-C.",
    footerHeading = "%nExamples:%n",
    footer = {
      "  sluice ui",
      "  sluice ui --config sluice.yaml --port 0",
      "  sluice ui --listen 10.0.0.5 --allow-host sluice.example.org"
    })
final class UiCommand implements Callable<Integer> {
  private static final String DEFAULT_PORT = "8470";

  /** The option of a command that runs its own stack. */
  static final class Beside {
    @Option(
        names = "--ui",
        arity = "0..1",
        paramLabel = "PORT",
        fallbackValue = DEFAULT_PORT,
        description =
            "Serve the live page on loopback. Default port: ${FALLBACK-VALUE}; 0 for any free one.")
    private @Nullable Integer port;

    /** Null unless it was asked for. It listens from now on, so a taken port shows at once. */
    @Nullable Server open() {
      return port == null ? null : Server.withoutLogins(Listening.onLoopback(port), List.of());
    }
  }

  @Option(
      names = "--port",
      paramLabel = "PORT",
      defaultValue = DEFAULT_PORT,
      description = "0 for any free one. Default: ${DEFAULT-VALUE}.")
  int port;

  @Option(
      names = "--listen",
      paramLabel = "ADDRESS",
      description =
          "The address to listen on. The page asks for no login. Default: ${DEFAULT-VALUE}.")
  String address = Loopback.HOST;

  @Option(
      names = "--allow-host",
      paramLabel = "NAME",
      split = ",",
      description = "Another name by which browsers reach the page, such as a proxy's.")
  List<String> hosts = List.of();

  @Mixin ConfigOptions config;
  @Mixin Output output;

  @Override
  public Integer call() throws InterruptedException {
    Deployment deployment = config.deployment();
    var listening = new Listening(address, port, null, null);
    try (Server page = Server.withoutLogins(listening, hosts)) {
      page.show(deployment);
      if (!listening.isLoopback()) {
        output.err().println("Whoever can reach this address can see every job, user and node.");
      }
      output.printLine(
          Map.of("url", page.url()), "The live page is at " + page.url() + " until Ctrl-C.");
      Thread.currentThread().join();
    }
    return Terminal.OK;
  }
}
