/** The commands: options in, output out. Internal. */
@NullMarked
package dev.sluice.command;

import org.jspecify.annotations.NullMarked;
