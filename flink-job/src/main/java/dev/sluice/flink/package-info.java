/**
 * The Flink job: operators, Kafka sources and sinks, and main. Internal: not part of the public
 * surface.
 */
@NullMarked
package dev.sluice.flink;

import org.jspecify.annotations.NullMarked;
