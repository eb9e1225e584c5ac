package dev.sluice.server;

import dev.sluice.client.Json;
import dev.sluice.config.BadInputException;
import dev.sluice.config.Deployment;
import dev.sluice.server.api.Api;
import dev.sluice.server.api.Call;
import dev.sluice.server.api.Cluster;
import dev.sluice.server.api.OpenApi;
import dev.sluice.server.api.Problem;
import dev.sluice.server.api.Route;
import dev.sluice.server.login.Oidc;
import dev.sluice.server.page.LivePage;
import io.javalin.Javalin;
import io.javalin.compression.CompressionStrategy;
import io.javalin.config.RoutesConfig;
import io.javalin.http.Context;
import io.javalin.http.HttpResponseException;
import io.javalin.http.HttpStatus;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.kafka.common.KafkaException;
import org.eclipse.jetty.util.thread.QueuedThreadPool;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Serves the API and the page. It listens from the start, so that a taken port shows at once. */
public final class Server implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Server.class);

  /** Well over the streams that may be open, which hold one each. */
  private static final int THREADS = 512;

  private final Listening listening;
  private final Door door;
  private final Cluster cluster;
  private final Javalin javalin;
  private final LivePage page;

  public Server(Listening listening, Door door) {
    this.listening = listening;
    this.door = door;
    this.cluster = new Cluster(door instanceof Door.Open);
    Optional<Oidc> oidc = door instanceof Door.Locked locked ? locked.oidc() : Optional.empty();
    this.page = new LivePage(cluster, door instanceof Door.Locked, oidc.isPresent());
    QueuedThreadPool threads = new QueuedThreadPool(THREADS, 4);
    threads.setName("sluice-http");
    javalin =
        Javalin.create(
                config -> {
                  config.startup.showJavalinBanner = false;
                  config.startup.showOldJavalinVersionWarning = false;
                  config.startup.startupWatcherEnabled = false;
                  config.http.prefer405over404 = true;
                  config.http.compressionStrategy = CompressionStrategy.NONE;
                  config.jetty.threadPool = threads;
                  config.jetty.addConnector(listening::open);
                  config.jetty.modifyServletContextHandler(
                      context -> context.getServletHandler().setDecodeAmbiguousURIs(true));
                  route(config.routes);
                  oidc.ifPresent(provider -> new BrowserLogin(provider).route(config.routes));
                  explainErrors(config.routes);
                })
            .start();
  }

  /** The page alone, for anyone who can reach it. */
  public static Server withoutLogins(Listening listening, List<String> otherHosts) {
    return new Server(
        listening,
        new Door.Open(Stream.concat(Stream.of(listening.host()), otherHosts.stream()).toList()));
  }

  /** Call this once, when the topics exist. */
  public void show(Deployment deployment) {
    cluster.connect(deployment);
  }

  public String url() {
    return (listening.certificate() == null ? "http://" : "https://")
        + listening.host()
        + ":"
        + javalin.port()
        + "/";
  }

  @Override
  public void close() {
    javalin.stop();
    cluster.close();
  }

  private void route(RoutesConfig routes) {
    routes.before(
        http -> {
          http.header("Content-Security-Policy", page.policy())
              .header("X-Content-Type-Options", "nosniff")
              .header("Cross-Origin-Resource-Policy", "same-origin")
              .header("Referrer-Policy", "no-referrer")
              .header("Cache-Control", "no-store");
          door.screen(http);
        });
    routes.get("/", http -> http.contentType("text/html; charset=utf-8").result(page.html()));
    routes.get(
        "/state",
        http -> {
          door.admit(http);
          http.contentType("application/json; charset=utf-8")
              .result(
                  page.state(
                      Objects.requireNonNullElse(http.queryParam("pool"), ""),
                      Objects.requireNonNullElse(http.queryParam("search"), "")));
        });
    routes.get(
        "/healthz",
        http ->
            http.status(cluster.isConnected() ? HttpStatus.OK : HttpStatus.SERVICE_UNAVAILABLE));
    List<Route> api = Api.routes(cluster);
    routes.get(
        Route.ROOT + "/openapi.json",
        http -> http.contentType("application/json").result(Json.write(OpenApi.of(api))));
    api.forEach(
        route ->
            routes.addHttpHandler(
                route.method(),
                Route.ROOT + route.path(),
                http -> route.serve(new Call(http, door.admit(http), () -> door.login(http)))));
  }

  private void explainErrors(RoutesConfig routes) {
    routes.exception(Problem.class, Problem::sendTo);
    routes.exception(
        BadInputException.class,
        (e, http) ->
            new Problem(HttpStatus.BAD_REQUEST, String.valueOf(e.getMessage())).sendTo(http));
    routes.exception(HttpResponseException.class, (e, http) -> unrouted(e, http).sendTo(http));
    routes.exception(
        KafkaException.class,
        (e, http) -> {
          LOG.warn("{} {}: {}", http.req().getMethod(), http.path(), e.toString());
          new Problem(
                  HttpStatus.SERVICE_UNAVAILABLE,
                  "the server cannot reach Kafka, or may not do this there")
              .sendTo(http);
        });
    routes.exception(
        Exception.class,
        (e, http) -> {
          LOG.error("{} {} failed", http.req().getMethod(), http.path(), e);
          new Problem(HttpStatus.INTERNAL_SERVER_ERROR, "the server failed; its log says why")
              .sendTo(http);
        });
  }

  private Problem unrouted(HttpResponseException e, Context http) {
    try {
      if (http.path().startsWith(Route.ROOT)) {
        door.login(http);
      }
      return new Problem(
          HttpStatus.forStatus(e.getStatus()),
          "there is no such page or operation; "
              + Route.ROOT
              + "/openapi.json lists those that there are");
    } catch (Problem refused) {
      return refused;
    }
  }
}
