package dev.sluice.command;

import dev.sluice.config.Settings;
import dev.sluice.schema.ControlKind;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** An operator's brakes, for pools and nodes. */
final class ControlCommands {
  private ControlCommands() {}

  private abstract static class Switch implements Callable<Integer> {
    @Mixin RequestOptions request;

    int setPaused(String value) {
      return request.run(
          request.control(ControlKind.CONFIGURE).setSet(Map.of(Settings.PAUSED.key(), value)));
    }
  }

  @Command(
      name = "pause",
      description = "Stops a pool from starting or displacing anything. Running jobs go on.",
      footer = "%nExample: sluice pause --reason 'storage maintenance'")
  static final class Pause extends Switch {
    @Override
    public Integer call() {
      return setPaused("on");
    }
  }

  @Command(
      name = "resume",
      description = "Lets a paused pool schedule again.",
      footer = "%nExample: sluice resume --pool research")
  static final class Resume extends Switch {
    @Override
    public Integer call() {
      return setPaused("off");
    }
  }

  private abstract static class OfDevices implements Callable<Integer> {
    @Parameters(index = "0", paramLabel = "NODE", description = "The node's name.")
    String node;

    @Option(
        names = "--device",
        paramLabel = "UUID",
        split = ",",
        description = "Only these devices, and not the whole node.")
    List<String> devices = new ArrayList<>();

    @Mixin RequestOptions request;

    int run(ControlKind kind) {
      return request.run(request.control(kind).setNode(node).setDevices(devices));
    }
  }

  @Command(
      name = "drain",
      description = "Keeps new work off a node or some of its devices.",
      footer = "%nExample: sluice drain gpu-12 --reason 'new driver'")
  static final class Drain extends OfDevices {
    @Override
    public Integer call() {
      return run(ControlKind.DRAIN);
    }
  }

  @Command(
      name = "undrain",
      description = "Puts a drained node or device back in service.",
      footer = "%nExample: sluice undrain gpu-12")
  static final class Undrain extends OfDevices {
    @Override
    public Integer call() {
      return run(ControlKind.UNDRAIN);
    }
  }

  @Command(
      name = "retire",
      description =
          "Forgets a silent node and requeues its jobs. Be sure that nothing still runs on it.",
      footer = "%nExample: sluice retire gpu-12 --reason 'sent back for repair'")
  static final class Retire implements Callable<Integer> {
    @Parameters(paramLabel = "NODE", description = "The node's name.")
    String node;

    @Mixin RequestOptions request;

    @Override
    public Integer call() {
      return request.run(request.control(ControlKind.RETIRE).setNode(node));
    }
  }
}
