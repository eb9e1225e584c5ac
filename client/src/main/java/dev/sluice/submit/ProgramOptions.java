package dev.sluice.submit;

import dev.sluice.schema.Launch;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that say in what surroundings the node runs a job's command. */
final class ProgramOptions {
  @Option(
      names = {"-e", "--env"},
      paramLabel = "NAME=VALUE",
      description =
          "An environment variable. It is stored in the journal, so pass secrets with --secret.")
  Map<String, String> environment = new LinkedHashMap<>();

  @Option(
      names = "--secret",
      paramLabel = "NAME",
      split = ",",
      description =
          "A variable whose value the node looks up among the secrets of the job's user or team.")
  List<String> secrets = new ArrayList<>();

  @Option(
      names = "--output",
      paramLabel = "PATH",
      description =
          "Also add the output to this file, as the job's user. Takes {job}, {rank}, {attempt} and {index}.")
  String output = "";

  @Option(
      names = "--directory",
      paramLabel = "PATH",
      description = "The working directory on the node. Default: this one, or the image's.")
  @Nullable String directory;

  @Option(names = "--image", paramLabel = "NAME", description = "A container image.")
  String image = "";

  @Option(names = "--label", paramLabel = "KEY=VALUE", description = "Passed on to the node.")
  Map<String, String> labels = new LinkedHashMap<>();

  @Option(
      names = "--restart-on-resize",
      arity = "1",
      paramLabel = "true|false",
      description = "Whether a change of size restarts all workers. Default: true.")
  boolean restartOnResize = true;

  /** {@code here} is the working directory unless there is an image, or one is given. */
  Launch launch(List<String> command, String here, String stopSignal) {
    return new Launch(
        command,
        environment,
        directory != null ? directory : image.isEmpty() ? here : "",
        image,
        labels,
        restartOnResize,
        stopSignal.equals("TERM") ? "" : stopSignal,
        secrets,
        output);
  }
}
