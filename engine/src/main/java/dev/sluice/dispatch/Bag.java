package dev.sluice.dispatch;

import dev.sluice.config.BadInputException;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * The state of one job of many independent items. Items may run twice but are credited once:
 * pending, in flight, done and failed always add up to the whole.
 *
 * <p>Deciding and applying are apart. {@link #next} and {@link #overdue} propose and change
 * nothing; the methods that apply never choose.
 */
public final class Bag {
  /** The deadline of that which has none. */
  public static final long NEVER = Long.MAX_VALUE;

  public static final long MAX_ITEMS = 1_000_000_000_000L;

  /** Bounds the dispatches that one event can cause. */
  public static final long MAX_BATCHES_PER_WORKER = 64;

  /**
   * What was submitted.
   *
   * @param batchTimeoutMs from a batch's dispatch to its deadline; 0 for none
   */
  public record Spec(long items, Calculator calculator, int maxAttempts, long batchTimeoutMs) {
    public Spec {
      if (items < 1 || items > MAX_ITEMS) {
        throw new BadInputException("a bag holds 1 to " + MAX_ITEMS + " items, not " + items);
      }
      if (maxAttempts < 1) {
        throw new BadInputException("a bag needs at least 1 attempt, not " + maxAttempts);
      }
      if (batchTimeoutMs < 0) {
        throw new BadInputException("batch timeout " + batchTimeoutMs + " ms is negative");
      }
    }
  }

  /** A worker. One that is draining gets no more batches, and may have a deadline to finish by. */
  public record Worker(long id, Feed feed, Pace pace, boolean draining, long drainDeadlineMs) {}

  /** A batch that has been sent and not heard of since. */
  public record InFlight(Batch batch, long dispatchedMs, long deadlineMs) {}

  /** All of a bag's state. Workers are in order of grant. */
  public record Snapshot(
      Spec spec,
      List<Worker> workers,
      List<Range> pending,
      List<InFlight> inFlight,
      long nextBatchId,
      long itemsDone,
      long itemsFailed,
      long ignoredReports) {
    public Snapshot {
      workers = List.copyOf(workers);
      pending = List.copyOf(pending);
      inFlight = List.copyOf(inFlight);
    }
  }

  private final Spec spec;
  private final Map<Long, Long> loads = new HashMap<>();
  private final Map<Long, Worker> workers = new LinkedHashMap<>();
  private final PendingRanges pending = new PendingRanges();
  private final SortedMap<Long, InFlight> inFlight = new TreeMap<>();
  private long nextBatchId;
  private long itemsDone;
  private long itemsFailed;
  private long ignoredReports;

  public Bag(Spec spec) {
    this(
        new Snapshot(
            spec, List.of(), List.of(new Range(0, spec.items(), 1)), List.of(), 1, 0, 0, 0));
  }

  public Bag(Snapshot snapshot) {
    spec = snapshot.spec();
    nextBatchId = snapshot.nextBatchId();
    itemsDone = snapshot.itemsDone();
    itemsFailed = snapshot.itemsFailed();
    ignoredReports = snapshot.ignoredReports();
    snapshot.workers().forEach(this::add);
    snapshot.pending().forEach(pending::add);
    snapshot.inFlight().forEach(this::send);
  }

  public Snapshot snapshot() {
    return new Snapshot(
        spec,
        List.copyOf(workers.values()),
        pending.ranges(),
        List.copyOf(inFlight.values()),
        nextBatchId,
        itemsDone,
        itemsFailed,
        ignoredReports);
  }

  private static void validate(Feed feed) {
    if (feed.capacity() > MAX_ITEMS
        || feed.capacity() / feed.batchSize() > MAX_BATCHES_PER_WORKER) {
      throw new BadInputException(
          "capacity "
              + feed.capacity()
              + " is more than "
              + MAX_BATCHES_PER_WORKER
              + " batches of "
              + feed.batchSize()
              + ", or than "
              + MAX_ITEMS
              + " items");
    }
  }

  public long itemsPending() {
    return pending.items();
  }

  public long itemsDone() {
    return itemsDone;
  }

  public long itemsFailed() {
    return itemsFailed;
  }

  public boolean isDone() {
    return itemsDone == spec.items();
  }

  /** Whether a range has used up its attempts. Nothing more is then proposed. */
  public boolean hasFailed() {
    return itemsFailed > 0;
  }

  public boolean hasWorker(long workerId) {
    return workers.containsKey(workerId);
  }

  /** The items that it holds. */
  public long load(long workerId) {
    return loads.getOrDefault(workerId, 0L);
  }

  /** The worker that the batch was sent to, while it is in flight. */
  public OptionalLong holder(long batchId) {
    InFlight sent = inFlight.get(batchId);
    return sent == null ? OptionalLong.empty() : OptionalLong.of(sent.batch().workerId());
  }

  /** What the worker has been sent and has not reported on. */
  public List<Batch> batchesOf(long workerId) {
    return inFlight.values().stream()
        .map(InFlight::batch)
        .filter(batch -> batch.workerId() == workerId)
        .toList();
  }

  /**
   * The batch to send now, if any: to the most available worker with room; of equals, the first.
   */
  public Optional<Batch> next() {
    if (pending.items() == 0 || hasFailed()) {
      return Optional.empty();
    }
    Worker best = null;
    double bestScore = 0;
    for (Worker worker : workers.values()) {
      Feed feed = worker.feed();
      long load = load(worker.id());
      if (feed.batchSize() <= feed.capacity() - load) {
        double score = spec.calculator().availability(feed, load, worker.pace());
        if ((best == null || score > bestScore) && shouldFeed(worker, load)) {
          best = worker;
          bestScore = score;
        }
      }
    }
    return Optional.ofNullable(best)
        .map(
            worker ->
                new Batch(nextBatchId, worker.id(), pending.front(worker.feed().batchSize())));
  }

  /** The batches whose deadline has come. Apply each with {@link #failed}. */
  public List<Batch> overdue(long nowMs) {
    return inFlight.values().stream()
        .filter(sent -> sent.deadlineMs() <= nowMs)
        .map(InFlight::batch)
        .toList();
  }

  /** The earliest deadline of a batch or a drain, or {@link #NEVER}. */
  public long nextDeadlineMs() {
    return LongStream.concat(
            inFlight.values().stream().mapToLong(InFlight::deadlineMs),
            workers.values().stream().mapToLong(Worker::drainDeadlineMs))
        .min()
        .orElse(NEVER);
  }

  public void addWorker(long workerId, Feed feed) {
    validate(feed);
    add(new Worker(workerId, feed, Pace.UNKNOWN, false, NEVER));
  }

  /** Stops feeding a worker. A second call can only bring the deadline forward. */
  public void drain(long workerId, long deadlineMs) {
    Worker old = worker(workerId);
    workers.put(
        workerId,
        new Worker(
            workerId, old.feed(), old.pace(), true, Math.min(deadlineMs, old.drainDeadlineMs())));
  }

  /**
   * Removes a worker, if it is there, and returns its batches to pending at no cost in attempts.
   */
  public List<Batch> revoke(long workerId) {
    List<Batch> lost = batchesOf(workerId);
    for (Batch batch : lost) {
      inFlight.remove(batch.id());
      pending.add(batch.range());
    }
    workers.remove(workerId);
    loads.remove(workerId);
    return lost;
  }

  /** Applies a batch that {@link #next} proposed in this same state. */
  public void dispatched(Batch batch, long nowMs) {
    if (batch.id() != nextBatchId || !pending.startsWith(batch.range())) {
      throw new IllegalArgumentException(batch + " is not the next batch");
    }
    long timeoutMs = spec.batchTimeoutMs();
    send(
        new InFlight(
            batch, nowMs, timeoutMs == 0 || nowMs > NEVER - timeoutMs ? NEVER : nowMs + timeoutMs));
    pending.removeFront(batch.range().size());
    nextBatchId++;
  }

  /**
   * Credits a batch. False, and only counted, if it is not in flight: repeated, late or revoked.
   */
  public boolean completed(long batchId, long nowMs) {
    InFlight sent = land(batchId);
    if (sent == null) {
      return false;
    }
    long items = sent.batch().range().size();
    itemsDone += items;
    Worker old = worker(sent.batch().workerId());
    Pace pace = old.pace().after(items, sent.dispatchedMs(), nowMs);
    workers.put(
        old.id(), new Worker(old.id(), old.feed(), pace, old.draining(), old.drainDeadlineMs()));
    return true;
  }

  /** Uses up an attempt of a batch that failed or is overdue. False if it is not in flight. */
  public boolean failed(long batchId) {
    InFlight sent = land(batchId);
    if (sent == null) {
      return false;
    }
    Range range = sent.batch().range();
    if (range.attempt() < spec.maxAttempts()) {
      pending.add(new Range(range.start(), range.end(), range.attempt() + 1));
    } else {
      itemsFailed += range.size();
    }
    return true;
  }

  private boolean shouldFeed(Worker worker, long load) {
    if (worker.draining() || spec.calculator() != Calculator.EARLIEST_FINISH) {
      return !worker.draining();
    }
    // A worker gets one batch until we know its pace, in case it proves to be very slow.
    return worker.pace().isKnown() ? !fasterWorkersFinishFirst(worker, load) : load == 0;
  }

  /**
   * Whether faster workers, busy or not, would get through all that is pending before this one got
   * through its next batch. The fastest worker is never held back, so the bag always advances.
   */
  private boolean fasterWorkersFinishFirst(Worker slow, long load) {
    long finishNanos = slow.pace().nanosFor(load + pending.front(slow.feed().batchSize()).size());
    long slowNanosPerItem = slow.pace().nanosPerItem();
    long left = pending.items();
    for (Worker other : workers.values()) {
      long nanosPerItem = other.pace().nanosPerItem();
      if (!other.draining() && other.pace().isKnown() && nanosPerItem < slowNanosPerItem) {
        long spare = Math.max(0, finishNanos / nanosPerItem - load(other.id()));
        if (spare >= left) {
          return true;
        }
        left -= spare - spare % other.feed().batchSize();
      }
    }
    return false;
  }

  private void add(Worker worker) {
    if (workers.putIfAbsent(worker.id(), worker) != null) {
      throw new IllegalArgumentException("worker " + worker.id() + " has joined already");
    }
  }

  private void send(InFlight sent) {
    Batch batch = sent.batch();
    long load = load(batch.workerId()) + batch.range().size();
    if (load > worker(batch.workerId()).feed().capacity()) {
      throw new IllegalArgumentException(batch + " does not fit on its worker");
    }
    loads.put(batch.workerId(), load);
    inFlight.put(batch.id(), sent);
  }

  private @Nullable InFlight land(long batchId) {
    InFlight sent = inFlight.remove(batchId);
    if (sent == null) {
      ignoredReports++;
    } else {
      loads.merge(sent.batch().workerId(), -sent.batch().range().size(), Long::sum);
    }
    return sent;
  }

  private Worker worker(long id) {
    Worker worker = workers.get(id);
    if (worker == null) {
      throw new IllegalArgumentException("unknown worker " + id);
    }
    return worker;
  }
}
