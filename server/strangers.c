#include "server/strangers.h"

#include <string.h>
#include <sys/socket.h>

static void remove_at(Strangers *strangers, size_t index)
{
    strangers->count--;
    memmove(&strangers->sockets[index], &strangers->sockets[index + 1],
            (strangers->count - index) * sizeof(*strangers->sockets));
}

void strangers_add(Strangers *strangers, int socket)
{
    pthread_mutex_lock(&strangers->lock);
    if (strangers->count == MOST_STRANGERS) {
        /* Its own thread then sees the end, and closes it. */
        shutdown(strangers->sockets[0], SHUT_RDWR);
        remove_at(strangers, 0);
    }
    strangers->sockets[strangers->count++] = socket;
    pthread_mutex_unlock(&strangers->lock);
}

void strangers_remove(Strangers *strangers, int socket)
{
    pthread_mutex_lock(&strangers->lock);
    for (size_t i = 0; i < strangers->count; i++) {
        if (strangers->sockets[i] == socket) {
            remove_at(strangers, i);
            break;
        }
    }
    pthread_mutex_unlock(&strangers->lock);
}
