package dev.sluice.engine.apply;

import static java.util.Objects.requireNonNull;

import dev.sluice.cluster.Batch;
import dev.sluice.cluster.Phase;
import dev.sluice.config.Spans;
import dev.sluice.engine.model.Job;
import dev.sluice.engine.model.JobBag;
import dev.sluice.engine.model.Pool;
import dev.sluice.message.Cause;
import dev.sluice.message.Decision;
import dev.sluice.state.StoredJob;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/** What each kind of decision does to the pool. */
final class DecisionApplier implements Decision.Visitor {
  private final Pool pool;
  private final Runnable acceptRequest;
  private final WorkerChanges workers;
  private final JobChanges jobs;
  private final NodeChanges nodes;
  private List<Job> regraded = new ArrayList<>();

  DecisionApplier(Pool pool, Runnable acceptRequest) {
    this.pool = pool;
    this.acceptRequest = acceptRequest;
    this.workers = new WorkerChanges(pool);
    this.jobs = new JobChanges(pool, workers);
    this.nodes = new NodeChanges(pool, workers);
  }

  /** The jobs that were regraded since the last call. */
  List<Job> takeRegraded() {
    List<Job> taken = regraded;
    regraded = new ArrayList<>();
    return taken;
  }

  @Override
  public void on(Decision.Accept accept) {
    acceptRequest.run();
  }

  @Override
  public void on(Decision.Reject reject) {}

  @Override
  public void on(Decision.Ignore ignore) {}

  @Override
  public void on(Decision.Wait wait) {
    Job job = pool.job(wait.job());
    job.tell(wait.cause(), wait.reason());
    pool.touch(job);
  }

  @Override
  public void on(Decision.Reserve promise) {
    Job job = pool.job(promise.job());
    jobs.admit(job, promise.reason());
    workers.promise(job, promise.workers());
    pool.readMeters(job);
  }

  @Override
  public void on(Decision.Unreserve unreserve) {
    Job job = pool.job(unreserve.job());
    workers.dropPromises(job);
    job.tell(Cause.NONE, job.reason());
    pool.readMeters(job);
  }

  @Override
  public void on(Decision.Place place) {
    Job job = pool.job(place.job());
    jobs.admit(job, place.reason());
    jobs.place(job, place.workers());
    pool.readMeters(job);
  }

  @Override
  public void on(Decision.Resize resize) {
    Job job = pool.job(resize.job());
    jobs.blame(job, resize.cause());
    jobs.resize(job, resize.workers(), job.named(resize.stopped()));
    pool.readMeters(job);
  }

  @Override
  public void on(Decision.Compact compact) {
    Job job = pool.job(compact.job());
    jobs.resize(job, List.of(), job.named(compact.stopped()));
    pool.readMeters(job);
  }

  @Override
  public void on(Decision.Preempt preempt) {
    Job job = pool.job(preempt.job());
    job.attempts().countPreemption();
    jobs.requeue(job, preempt.cause(), preempt.reason());
    pool.readMeters(job);
  }

  @Override
  public void on(Decision.Move move) {
    Job job = pool.job(move.job());
    jobs.interrupt(job, move.cause(), move.reason());
    workers.promise(job, move.workers());
    job.setMoving(true);
    pool.readMeters(job);
  }

  @Override
  public void on(Decision.Requeue requeue) {
    Job job = pool.job(requeue.job());
    jobs.blame(job, requeue.cause());
    jobs.requeue(job, requeue.cause(), requeue.reason());
    pool.readMeters(job);
  }

  @Override
  public void on(Decision.Finish finish) {
    Job job = pool.job(finish.job());
    jobs.finish(job, finish.outcome(), finish.cause(), finish.reason());
    pool.readMeters(job);
  }

  @Override
  public void on(Decision.Force force) {
    Job job = pool.job(force.job());
    job.named(force.stopped()).forEach(worker -> workers.move(worker, Phase.FORCED, Spans.NEVER));
    pool.readMeters(job);
  }

  @Override
  public void on(Decision.Release release) {
    Job job = pool.job(release.job());
    job.named(release.stopped()).forEach(workers::release);
    pool.readMeters(job);
  }

  @Override
  public void on(Decision.Demote demote) {
    regrade(demote);
  }

  @Override
  public void on(Decision.Promote promote) {
    regrade(promote);
  }

  @Override
  public void on(Decision.Rank rank) {
    regrade(rank);
  }

  @Override
  public void on(Decision.Claim claim) {
    Job job = pool.job(claim.job());
    pool.reserve(
        job,
        claim.nodes().isEmpty()
            ? null
            : new StoredJob.Claim(
                claim.nodes(),
                pool.nowMs(),
                claim.expectedStartMs(),
                claim.cause(),
                pool.isInFormat1() ? 0 : pool.position().offset()));
    pool.touch(job);
  }

  @Override
  public void on(Decision.Dispatch dispatch) {
    changeBag(
        dispatch.job(), dispatch.batch(), bag -> bag.dispatched(dispatch.batch(), pool.nowMs()));
  }

  @Override
  public void on(Decision.Revoke revoke) {
    Batch batch = revoke.batch();
    changeBag(
        revoke.job(),
        batch,
        revoke.cause() == Cause.WORKER_FAILED
            ? bag -> bag.failed(batch.id())
            : bag -> bag.revoke(batch.worker()));
  }

  @Override
  public void on(Decision.Advise advice) {
    if (advice.cause() == Cause.IDLE) {
      Job job = pool.job(advice.job());
      job.noteIdleAdvice();
      pool.touch(job);
    } else {
      nodes.noteXids(pool.node(advice.node()), advice.devices());
    }
  }

  @Override
  public void on(Decision.Join join) {
    nodes.join(pool.node(join.node()));
  }

  @Override
  public void on(Decision.Lose lose) {
    nodes.lose(pool.node(lose.node()));
  }

  @Override
  public void on(Decision.Retire retire) {
    nodes.retire(pool.node(retire.node()));
  }

  @Override
  public void on(Decision.Drain drain) {
    nodes.drain(pool.node(drain.node()), drain);
  }

  @Override
  public void on(Decision.Pass pass) {
    pool.position().countPass();
  }

  @Override
  public void on(Decision.Enqueue enqueue) {
    jobs.enqueue(pool.job(enqueue.job()), enqueue.reason());
  }

  @Override
  public void on(Decision.Resubmit resubmit) {
    Job from = pool.job(resubmit.by());
    Job job = pool.resubmit(resubmit.job(), from);
    job.tell(job.isHeld() ? Cause.HELD : Cause.NONE, resubmit.reason());
    if (resubmit.cause() != Cause.NONE) {
      from.setSuccessor(job.id());
      pool.touch(from);
    }
  }

  @Override
  public void on(Decision.Signal signal) {
    Job job = pool.job(signal.job());
    job.signal(signal.signal(), pool.position().seq(), signal.cause() == Cause.NONE);
    job.started().forEach(worker -> pool.nodes().reassign(worker.node()));
    pool.touch(job);
  }

  @Override
  public void on(Decision.Book book) {
    pool.book(book.window(), true);
  }

  @Override
  public void on(Decision.Unbook unbook) {
    pool.book(unbook.window(), false);
  }

  private void regrade(Decision.Regrade regrade) {
    Job job = pool.job(regrade.job());
    pool.policy().regraded(job, regrade.grade());
    job.regrade(regrade.grade(), pool.position());
    regraded.add(job);
    pool.touch(job);
  }

  private void changeBag(String id, Batch batch, Consumer<JobBag> change) {
    Job job = pool.job(id);
    change.accept(requireNonNull(job.bag()));
    job.named(List.of(batch.worker())).forEach(worker -> pool.nodes().reassign(worker.node()));
    pool.touch(job);
  }
}
