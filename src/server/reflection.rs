//! Server reflection, in both of its versions.
//!
//! tonic's own leaves out a file's imports, and ends the stream at the first name that it lacks.

use axum::{Router, extract::Request};
use futures_util::{StreamExt, TryStreamExt, stream::BoxStream};
use http::Uri;
use prost_reflect::FileDescriptor;
use tonic::{Code, Response, Status, Streaming};
use tonic_reflection::pb::v1::{
    ErrorResponse, ExtensionNumberResponse, FileDescriptorResponse, ListServiceResponse, ServerReflectionRequest,
    ServerReflectionResponse, ServiceResponse,
    server_reflection_request::MessageRequest,
    server_reflection_response::MessageResponse,
    server_reflection_server::{ServerReflection, ServerReflectionServer},
};
use tower::ServiceExt;

use super::schema::SCHEMA;

const V1: &str = "/grpc.reflection.v1.ServerReflection/ServerReflectionInfo";
const V1_ALPHA: &str = "/grpc.reflection.v1alpha.ServerReflection/ServerReflectionInfo";

/// The two versions differ in their names alone, so one service answers at both paths.
pub fn add_to(router: Router) -> Router {
    let service = ServerReflectionServer::new(Reflection).map_request(|mut request: Request| {
        *request.uri_mut() = Uri::from_static(V1);
        request
    });
    router.route_service(V1, service.clone()).route_service(V1_ALPHA, service)
}

struct Reflection;

#[tonic::async_trait]
impl ServerReflection for Reflection {
    type ServerReflectionInfoStream = BoxStream<'static, Result<ServerReflectionResponse, Status>>;

    async fn server_reflection_info(
        &self,
        requests: tonic::Request<Streaming<ServerReflectionRequest>>,
    ) -> Result<Response<Self::ServerReflectionInfoStream>, Status> {
        let reply = |request: ServerReflectionRequest| {
            let refusal = |code: Code, message: &str| {
                MessageResponse::ErrorResponse(ErrorResponse { error_code: code.into(), error_message: message.into() })
            };
            let response = match &request.message_request {
                Some(question) => {
                    answer(question).unwrap_or_else(|| refusal(Code::NotFound, "it is not in the schema"))
                }
                None => refusal(Code::InvalidArgument, "the request asks for nothing"),
            };
            ServerReflectionResponse {
                valid_host: request.host.clone(),
                original_request: Some(request),
                message_response: Some(response),
            }
        };
        Ok(Response::new(requests.into_inner().map_ok(reply).boxed()))
    }
}

fn answer(question: &MessageRequest) -> Option<MessageResponse> {
    Some(match question {
        MessageRequest::FileByFilename(name) => with_imports(SCHEMA.get_file_by_name(name)?),
        MessageRequest::FileContainingSymbol(name) => with_imports(file_of(name)?),
        // No file of the schema declares an extension.
        MessageRequest::FileContainingExtension(_) => return None,
        MessageRequest::AllExtensionNumbersOfType(name) => {
            let base_type_name = SCHEMA.get_message_by_name(name)?.full_name().to_owned();
            let numbers = ExtensionNumberResponse { base_type_name, extension_number: vec![] };
            MessageResponse::AllExtensionNumbersResponse(numbers)
        }
        MessageRequest::ListServices(_) => {
            let service = SCHEMA.services().map(|service| ServiceResponse { name: service.full_name().to_owned() });
            MessageResponse::ListServicesResponse(ListServiceResponse { service: service.collect() })
        }
    })
}

/// The file that declares a type or a service, or a member of one.
fn file_of(symbol: &str) -> Option<FileDescriptor> {
    let (parent, member) = symbol.rsplit_once('.')?;
    let message = SCHEMA.get_message_by_name(symbol).or_else(|| {
        SCHEMA.get_message_by_name(parent).filter(|message| {
            message.get_field_by_name(member).is_some() || message.oneofs().any(|oneof| oneof.name() == member)
        })
    });
    let service = SCHEMA.get_service_by_name(symbol).or_else(|| {
        SCHEMA.get_service_by_name(parent).filter(|service| service.methods().any(|method| method.name() == member))
    });
    // A value's full name is beside its enum's, but clients also write it beneath.
    let enumeration = SCHEMA.get_enum_by_name(symbol).or_else(|| {
        SCHEMA.all_enums().find(|candidate| {
            let value = candidate.get_value_by_name(member);
            value.is_some_and(|value| value.full_name() == symbol || candidate.full_name() == parent)
        })
    });
    (message.map(|message| message.parent_file()))
        .or(service.map(|service| service.parent_file()))
        .or(enumeration.map(|enumeration| enumeration.parent_file()))
}

/// A file, and then all that it imports, directly or not.
fn with_imports(file: FileDescriptor) -> MessageResponse {
    let mut files = vec![file];
    let mut next = 0;
    while let Some(file) = files.get(next).cloned() {
        let unlisted: Vec<_> = file.dependencies().filter(|import| !files.contains(import)).collect();
        files.extend(unlisted);
        next += 1;
    }
    let file_descriptor_proto = files.iter().map(FileDescriptor::encode_to_vec).collect();
    MessageResponse::FileDescriptorResponse(FileDescriptorResponse { file_descriptor_proto })
}
