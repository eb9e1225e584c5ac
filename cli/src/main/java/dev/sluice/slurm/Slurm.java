package dev.sluice.slurm;

import dev.sluice.client.HeadStart;
import dev.sluice.config.Names;
import dev.sluice.options.Terminal;
import java.io.IOException;
import java.util.List;
import java.util.stream.Stream;

/** {@code sluice slurm}. Errors and exit codes take Slurm's form. */
public final class Slurm {
  public static final String DESCRIPTION =
      "Slurm's commands: sbatch, srun, squeue, sacct, scancel, sinfo and scontrol. `slurm links DIR` makes them in DIR.";

  static final List<String> COMMANDS =
      List.of("sbatch", "srun", "squeue", "sacct", "sacctmgr", "scancel", "sinfo", "scontrol");

  private Slurm() {}

  public static int run(List<String> words) {

    HeadStart headStart =
        new HeadStart(
            !words.isEmpty() && COMMANDS.contains(words.get(0)) && !words.get(0).equals("srun"));
    Caller caller = Caller.ofProcess(headStart);
    int status = run(caller, words);
    caller.out().flush();
    return status;
  }

  static int run(Caller caller, List<String> words) {
    String name = words.isEmpty() ? "--help" : words.get(0);
    List<String> rest = words.subList(Math.min(1, words.size()), words.size());
    try {
      return switch (name) {
        case "sbatch" -> Sbatch.run(caller, rest);
        case "srun" -> Srun.run(caller, rest);
        case "squeue" -> Squeue.run(caller, rest);
        case "sacct" -> Sacct.run(caller, rest);
        case "sacctmgr" -> Sacctmgr.run(caller, rest);
        case "scancel" -> Scancel.run(caller, rest);
        case "sinfo" -> Sinfo.run(caller, rest);
        case "scontrol" -> Scontrol.run(caller, rest);
        case "links" -> Links.run(caller, rest);
        case Runner.WORKER -> Runner.work(caller, rest);
        case Runner.VISIT -> Runner.visit(caller, rest);
        case "-h", "--help" ->
            throw new Options.Help(
                "Usage: sluice slurm COMMAND [OPTION...]\n"
                    + DESCRIPTION
                    + "\nEach command lists what it takes with --help.");
        default ->
            throw Names.unknown(
                "command", name, Stream.concat(COMMANDS.stream(), Stream.of("links")).toList());
      };
    } catch (Options.Help help) {
      caller.out().println(help.getMessage());
      return Terminal.OK;
    } catch (IOException | RuntimeException e) {
      caller
          .err()
          .println(
              (COMMANDS.contains(name) ? name : "sluice slurm")
                  + ": error: "
                  + Terminal.explain(e).orElseThrow(() -> new IllegalStateException(e)));
      return COMMANDS.contains(name) ? 1 : Terminal.BAD_INPUT;
    }
  }
}
