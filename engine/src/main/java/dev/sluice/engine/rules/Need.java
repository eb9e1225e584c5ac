package dev.sluice.engine.rules;

import static java.util.Comparator.comparing;

import dev.sluice.cluster.JobSpec;
import dev.sluice.cluster.Shape;
import dev.sluice.config.Limits;
import dev.sluice.engine.model.Job;
import dev.sluice.engine.model.Node;
import dev.sluice.engine.model.Outlook;
import dev.sluice.engine.model.Pool;
import dev.sluice.engine.model.Team;
import dev.sluice.engine.model.TeamUse;
import dev.sluice.engine.model.Worker;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;

/**
 * Workers that a job wants, on top of those that it has in an outlook. A need of none asks whether
 * it may keep those.
 *
 * @param shape its lane's, narrowed to models that its team has one set of terms for
 * @param model the name of those terms: a model, or {@link TeamUse#OTHER_MODELS}
 * @param within the nodes to which a search is confined
 */
public record Need(
    Outlook outlook,
    Job job,
    int lane,
    Shape shape,
    String model,
    int workers,
    Predicate<Node> within) {

  /** What a waiting job asks for. */
  public static List<Need> options(Outlook outlook, Job job) {
    return options(outlook, job, 0, outlook.pool().ask(job));
  }

  /**
   * One need for each choice of models that the job or its team tells apart, guaranteed ones first.
   */
  public static List<Need> options(Outlook outlook, Job job, int lane, int workers) {
    Shape shape = job.spec().shape(lane);
    Need any = new Need(outlook, job, lane, shape, TeamUse.OTHER_MODELS, workers, node -> true);
    if (shape.gpus() == 0) {
      return List.of(any);
    }
    boolean oneModel = couldMixModels(outlook.pool(), job);
    if (oneModel && !outlook.workers(job).isEmpty()) {
      return any.keptTo(outlook.workers(job).get(0).model());
    }
    if (!oneModel && !job.team().namesModels()) {
      return List.of(any);
    }
    List<Need> options = new ArrayList<>();
    List<String> others = new ArrayList<>();
    for (String model : outlook.pool().nodes().models()) {
      if (shape.admits(model) && (oneModel || job.team().hasTerms(terms -> terms.names(model)))) {
        options.add(any.onModels(List.of(model), model));
      } else if (shape.admits(model) && others.size() < Limits.LIST_ITEMS) {
        others.add(model);
      }
    }
    if (!others.isEmpty()) {
      options.add(any.onModels(others, TeamUse.OTHER_MODELS));
    }
    options.sort(comparing(option -> !option.isGuaranteed()));
    return options.isEmpty() ? List.of(any) : options;
  }

  /** Whether the job keeps to one model, and placement alone would not see to that. */
  private static boolean couldMixModels(Pool pool, Job job) {
    return job.spec().keepsToOneModel()
        && ((job.spec().maxWorkers() > 1 || !job.spec().roles().isEmpty())
            ? pool.nodes().models().size() > 1 || job.isAdmitted()
            : pool.nodes().haveMixedModels());
  }

  /** The need to keep a worker that the outlook counts already. */
  public static Need toKeep(Outlook outlook, Worker worker) {
    return new Need(
        outlook,
        worker.job(),
        worker.slot().lane(),
        worker.shape(),
        worker.model(),
        0,
        node -> true);
  }

  public Need withWorkers(int count) {
    return new Need(outlook, job, lane, shape, model, count, within);
  }

  public Need only(Predicate<Node> where) {
    return new Need(outlook, job, lane, shape, model, workers, within.and(where));
  }

  /** The same, on whichever models the job accepts. */
  Need onAnyModel() {
    return new Need(
        outlook, job, lane, job.spec().shape(lane), TeamUse.OTHER_MODELS, workers, within);
  }

  /** The same on this model alone; none if its shape does not admit that. */
  List<Need> keptTo(String only) {
    return shape.admits(only) ? List.of(onModels(List.of(only), only)) : List.of();
  }

  private Need onModels(List<String> models, String terms) {
    return new Need(outlook, job, lane, shape.withModels(models), terms, workers, within);
  }

  public Pool pool() {
    return outlook.pool();
  }

  /** With that of the roles that come after it, since a gang is judged whole. */
  public long milli() {
    long milli = (long) workers * shape.leastMilli();
    List<JobSpec.Role> roles = job.spec().roles();
    for (int later = lane; workers > 0 && later < roles.size(); later++) {
      milli += roles.get(later).leastMilli();
    }
    return milli;
  }

  /** Whether these would be the job's first workers. */
  public boolean isStart() {
    return workers > 0 && outlook.workers(job).isEmpty();
  }

  /** Whether its team, or one above, would borrow nothing for it. */
  public boolean isGuaranteed() {
    return job.team().hasGuarantee() && isGuaranteedAtAny(job.team().levels());
  }

  /** A guarantee holds against outsiders only. */
  public boolean isGuaranteedAgainst(Team other) {
    return job.team().hasGuarantee() && isGuaranteedAtAny(job.team().levelsApartFrom(other));
  }

  /** Whether that goes for any of a waiting job's options. */
  public static boolean isGuaranteedAgainst(Outlook outlook, Job waiting, Team other) {
    return waiting.team().hasGuarantee()
        && options(outlook, waiting).stream().anyMatch(option -> option.isGuaranteedAgainst(other));
  }

  private boolean isGuaranteedAtAny(List<Team> levels) {
    for (Team level : levels) {
      if (outlook.use(level).isGuaranteed(model, milli())) {
        return true;
      }
    }
    return false;
  }

  public Optional<Refusal> refusal() {
    return Rules.refusal(this);
  }

  public boolean isAllowed() {
    return refusal().isEmpty();
  }

  /** Whether no displacement could get the job these workers. */
  public boolean isRefusedOutright() {
    return refusal().filter(Refusal::isOutright).isPresent();
  }

  /** Whether its workers may go on the node, room aside. */
  public boolean allows(Node node) {
    return node.takesWork()
        && within.test(node)
        && node.host().isSelectedBy(shape)
        && Rules.refusal(this, node).isEmpty();
  }

  /** Whether a worker could run on the node if others left. */
  public boolean couldUse(Node node) {
    return allows(node) && node.vacated().fit(shape) > 0;
  }
}
