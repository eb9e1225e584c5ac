package dev.sluice.client;

import dev.sluice.client.Requester.Answer;
import dev.sluice.config.Deployment;
import dev.sluice.config.Topic;
import dev.sluice.schema.Control;
import dev.sluice.schema.JobEvent;
import dev.sluice.schema.JobStatus;
import dev.sluice.schema.Status;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Reaches a scheduler by its topics. It opens only those that it is asked about. Not thread-safe.
 */
public final class KafkaGateway implements Gateway {
  private final Deployment deployment;
  private final Connection connection;
  private @Nullable StatusView view;

  public KafkaGateway(Deployment deployment) {
    this.deployment = deployment;
    this.connection = new Connection(Connection.withoutMetrics(deployment));
  }

  @Override
  public List<String> pools() {
    return deployment.pools();
  }

  @Override
  public List<Answer> ask(String team, List<JobEvent> events, Duration patience) {
    return Requester.ask(connection, Requester.topicOf(deployment, team), events, patience);
  }

  @Override
  public Answer order(Control control, Duration patience) {
    return Requester.ask(connection, deployment.topic(Topic.CONTROL), List.of(control), patience)
        .get(0);
  }

  @Override
  public List<Status> statuses(@Nullable String name) {
    return view().all();
  }

  @Override
  public void watch(String pool, List<String> names, Watcher watcher) {
    view().watch(watcher);
  }

  @Override
  public JobDetails details(String pool, JobStatus job) {
    return JobDetails.read(connection, pool, job);
  }

  @Override
  public void logs(String pool, List<String> names, boolean follow, LogReader.Sink sink) {
    StatusView statuses = view();
    Map<String, Long> since = new HashMap<>();
    // The output of a job that is forgotten may still be there.
    names.forEach(name -> since.put(name, 0L));
    for (Status status : statuses.all()) {
      JobStatus job = status.getJob();
      if (job != null
          && status.getPool().equals(pool)
          && (names.contains(job.getId()) || names.contains(job.getGroup()))) {
        since.put(job.getId(), LogReader.sinceMs(job));
        if (!job.getGroup().equals(job.getId()) && statuses.job(pool, job.getGroup()).isEmpty()) {
          since.remove(job.getGroup());
        }
      }
    }
    LogReader.read(
        connection,
        pool,
        since,
        () -> {
          statuses.refresh();
          return follow
              && since.keySet().stream()
                  .flatMap(id -> statuses.job(pool, id).stream())
                  .anyMatch(LogReader::mayPrintMore);
        },
        sink);
  }

  @Override
  public void close() {
    if (view != null) {
      view.close();
    }
    connection.close();
  }

  private StatusView view() {
    if (view == null) {
      view = new StatusView(connection);
    } else {
      view.catchUp();
    }
    return view;
  }
}
