package dev.sluice.server.api;

import static java.util.Objects.requireNonNull;

import dev.sluice.account.JobRecords;
import dev.sluice.client.Connection;
import dev.sluice.client.Requester;
import dev.sluice.client.Requester.Answer;
import dev.sluice.config.Deployment;
import dev.sluice.config.Limits;
import dev.sluice.schema.JobStatus;
import dev.sluice.schema.Status;
import dev.sluice.server.view.Past;
import dev.sluice.server.view.PoolMirror;
import dev.sluice.server.view.View;
import io.javalin.http.HttpStatus;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import org.apache.avro.specific.SpecificRecordBase;
import org.jspecify.annotations.Nullable;

/** The server's hold on a deployment: its view, and its way to the scheduler. */
public final class Cluster implements AutoCloseable {
  public static final String STARTING = "Waiting for Kafka and the scheduler to start.";

  private record Link(
      Connection connection, View view, Map<String, Past> pasts, @Nullable Requester requester) {}

  private final boolean onlyLooks;
  private volatile @Nullable Link link;

  /**
   * One that only looks reads neither the journal nor the answers, and so needs no more rights than
   * a viewer.
   */
  public Cluster(boolean onlyLooks) {
    this.onlyLooks = onlyLooks;
  }

  /** Call this once, when the topics exist. */
  public void connect(Deployment deployment) {
    var connection = new Connection(deployment);
    Map<String, Past> pasts = new HashMap<>();
    if (!onlyLooks) {
      deployment.pools().forEach(pool -> pasts.put(pool, new Past(connection, pool)));
    }
    link =
        new Link(
            connection, new View(connection), pasts, onlyLooks ? null : new Requester(connection));
  }

  public boolean isConnected() {
    return link != null;
  }

  public View view() {
    return link().view;
  }

  Connection connection() {
    return link().connection;
  }

  Deployment deployment() {
    return connection().deployment();
  }

  boolean onlyLooks() {
    return onlyLooks;
  }

  /** The one that the call names, or all. */
  List<PoolMirror> pools(Call call) {
    return call.find(Parameter.POOL) == null
        ? List.copyOf(view().pools())
        : List.of(view().pool(pool(call)));
  }

  /** The one that the call names, or the first. */
  String pool(Call call) {
    return requirePool(call.text(Parameter.POOL, deployment().pools().get(0)));
  }

  /** Gives the name back, unless neither the view nor the deployment has such a pool. */
  String requirePool(String pool) {
    if (view().pools().stream().noneMatch(each -> each.name().equals(pool))) {
      deployment().partition(pool);
    }
    return pool;
  }

  /** The one that the call names, or else the one that has this job or group. */
  PoolMirror poolOf(Call call, String name) {
    List<PoolMirror> having = having(() -> pools(call), name);
    Limits.check(having.size() <= 1, name + " is in several pools; choose one");
    return having.isEmpty() ? view().pool(pool(call)) : having.get(0);
  }

  /** Those of the pools that have this job or group, once any news of it has come. */
  List<PoolMirror> having(Supplier<Collection<PoolMirror>> pools, String name) {
    return view().settled(() -> pools.get().stream().filter(pool -> pool.has(name)).toList());
  }

  /** The job of this id and the jobs of this group, once any news of them has come. */
  List<JobStatus> named(PoolMirror pool, String name) {
    return view().settled(() -> pool.named(name)).stream().map(Status::getJob).toList();
  }

  Optional<Past> past(String pool) {
    return Optional.ofNullable(link().pasts.get(pool));
  }

  Optional<JobRecords.Known> known(String pool, String id) {
    return past(pool).flatMap(past -> past.find(id));
  }

  List<Answer> ask(String topic, List<? extends SpecificRecordBase> requests, Duration patience) {
    List<Answer> answers = requireNonNull(link().requester).ask(topic, requests, patience);
    view().expectNews();
    return answers;
  }

  @Override
  public void close() {
    Link open = link;
    if (open != null) {
      Optional.ofNullable(open.requester).ifPresent(Requester::close);
      open.pasts.values().forEach(Past::close);
      open.view.close();
      open.connection.close();
    }
  }

  private Link link() {
    Link open = link;
    if (open == null) {
      throw new Problem(HttpStatus.SERVICE_UNAVAILABLE, STARTING);
    }
    return open;
  }
}
