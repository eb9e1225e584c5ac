/**
 * What the job's operators do, free of Flink, Kafka and clocks, so that a simulation can drive the
 * same code. Internal: not part of the public surface.
 */
@NullMarked
package dev.sluice.intake;

import org.jspecify.annotations.NullMarked;
